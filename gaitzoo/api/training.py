"""Training: on a user's walks, on simulated people for the zoo, and as a demonstration."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gaitzoo.api.data import DataLike, inspect, load_dataset, simulate
from gaitzoo.catalog.checkpoint import RECORD_FILE
from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.registry import find_run, zoo_names
from gaitzoo.catalog.workspace import check_output, workspace
from gaitzoo.datasets.scan import SIMULATED_MARK
from gaitzoo.datasets.tables import view_name
from gaitzoo.recognition.run import REPORT_FILE, Run
from gaitzoo.support.errors import unknown
from gaitzoo.support.files import StrPath, check_new
from gaitzoo.support.progress import log

DEMO_PEOPLE = 12


def train(
    model: StrPath,
    data: DataLike,
    out: StrPath,
    *,
    recipe: str = "quick",
    weights: StrPath | None = "pretrained",
    split: str | None = None,
    protocol: StrPath | None = None,
    seed: int = 0,
    overwrite: bool = False,
    architecture: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Run:
    """Fine-tune a zoo model or a run on `data`, and write the run to `out`.

    `recipe` is "quick" or "paper", and `settings` such as `epochs=5` change it. If training is
    killed, the same call resumes it. An existing run is replaced only with `overwrite`.
    """
    find_run(model)
    Settings().but(settings)
    check_output(Path(out).expanduser(), RECORD_FILE, overwrite)
    walks = load_dataset(data)
    from gaitzoo.reports.pages import write_run_report
    from gaitzoo.training.devices import agree_on_start, join_cluster
    from gaitzoo.training.gan_job import make_job
    from gaitzoo.training.job import Options

    join_cluster()
    job = make_job(
        model, walks, Options(recipe, weights, split, protocol, seed, architecture, settings)
    )
    with workspace(out, RECORD_FILE, job.identity(), overwrite) as space:
        state = space.scratch / "state.safetensors"
        agree_on_start(job.identity(), state)
        network = job.new_model(job.settings)
        fitted = job.fit(network, job.settings, state)
        space.keep("samples")
        write_run_report(
            space.results / REPORT_FILE, job.save(space.results, network, job.settings, fitted)
        )
    return Run(out)


def pretrain(
    model: str,
    out: StrPath,
    *,
    start: StrPath | None = None,
    people: int | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Make a zoo model's shipped weights again. `load(model, weights=out)` then uses them."""
    if model not in zoo_names():
        raise unknown("model", model, zoo_names())
    from gaitzoo.training import pretraining

    return pretraining.pretrain(model, Path(out).expanduser(), start, people, settings, overwrite)


def expand(
    data: DataLike,
    out: StrPath,
    *,
    model: StrPath = "view_gan",
    views: Sequence[str | int] | None = None,
    protocol: StrPath | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Write `data` to a new folder, with the views that its training people lack generated.

    `protocol` and `seed` decide who trains, as they do in `train`.
    """
    find_run(model)
    check_new(Path(out).expanduser())
    walks = load_dataset(data)
    from gaitzoo.generation.expansion import expand_dataset
    from gaitzoo.models.factory import load_model
    from gaitzoo.training.job import Options

    wanted = [view_name(str(view)) for view in views or ()]
    return expand_dataset(
        load_model(model),
        walks,
        Path(out).expanduser(),
        wanted,
        Options(protocol=protocol, seed=seed),
    )


def demo(out: StrPath = "gaitzoo-demo") -> Run:
    """Simulate people, and teach `stride` their names. Nothing is downloaded."""
    folder = Path(out).expanduser()
    if not (folder / "walks" / SIMULATED_MARK).exists():
        check_output(folder, SIMULATED_MARK, overwrite=False)
        log.info(f"Simulating {DEMO_PEOPLE} people.")
        simulate(
            folder / "walks",
            DEMO_PEOPLE,
            conditions=["nm"] * 6 + ["bg", "bg", "cl", "cl"],
            kinds=["silhouettes"],
        )
    data = load_dataset(folder / "walks")
    inspect(data, sheet=folder / "walks.png")
    return train("stride", data, folder / "run", objective="classify", overwrite=True)
