"""An output folder that is never overwritten unasked, and in which a killed job carries on."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, read_json, remove, write_json
from gaitzoo.walks.files import is_litter

UNFINISHED = ".unfinished"
JOIN_SECONDS = 600


@dataclass(frozen=True)
class Workspace:
    """`scratch` survives a kill; what is in `results` moves to the output folder at the end."""

    scratch: Path
    results: Path

    def keep(self, name: str) -> None:
        """Count a folder of the scratch among the results, if it is there."""
        if (self.scratch / name).exists():
            shutil.copytree(self.scratch / name, self.results / name)


@contextmanager
def workspace(out: StrPath, mark: str, job: dict[str, Any], overwrite: bool) -> Iterator[Workspace]:
    """Work towards `out`, where the file `mark` shows a finished result.

    Unfinished work is resumed if it is the same `job`. With `overwrite`, an earlier result
    stays whole until the new one is complete. Files that are not ours are never touched.
    """
    folder = Path(out).expanduser()
    check_output(folder, mark, overwrite)
    work = folder / UNFINISHED
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise GaitzooError(
            f"Another process is writing to {folder}. Wait, or choose another folder."
        ) from None
    with lock:
        space = Workspace(work / "scratch", work / "results")
        job = json.loads(json.dumps(job))
        earlier = read_json(work / "job.json") if (work / "job.json").exists() else {}
        if not job.items() <= earlier.items() or not (work / "job.json").exists():
            if space.scratch.exists() and any(space.scratch.iterdir()) and not overwrite:
                changed = ", ".join(key for key in job if job[key] != earlier.get(key))
                raise GaitzooError(
                    f"{folder} holds unfinished work that differs in: {changed}. Give the first "
                    "command again to resume it, pass --overwrite to drop it, or choose another "
                    "folder."
                )
            remove(space.scratch)
            write_json(work / "job.json", job)
        remove(space.results)
        space.scratch.mkdir(exist_ok=True)
        space.results.mkdir()
        yield space
        (folder / mark).unlink(missing_ok=True)
        for path in sorted(space.results.iterdir(), key=lambda path: path.name == mark):
            remove(folder / path.name)
            path.replace(folder / path.name)
        (work / "job.json").unlink()  # so that half-deleted work is never resumed
    remove(work)


def join_workspace(out: StrPath, job: dict[str, Any]) -> Path:
    """The scratch folder of the same job, which another process has begun or is about to."""
    work = Path(out).expanduser() / UNFINISHED
    deadline = time.monotonic() + JOIN_SECONDS
    while not (work / "results").exists():
        if time.monotonic() > deadline:
            raise GaitzooError(f"No chief is working in {out}. Start one, with this same folder.")
        time.sleep(0.2)
    begun = read_json(work / "job.json")
    if changed := [k for k, value in json.loads(json.dumps(job)).items() if value != begun.get(k)]:
        raise GaitzooError(
            f"The work in {out} differs in: {', '.join(changed)}. Give the chief's command."
        )
    return work / "scratch"


def check_output(folder: Path, mark: str, overwrite: bool) -> None:
    """Refuse a folder that holds a finished result, or anything of the user's."""
    if (folder / mark).exists():
        if not overwrite:
            raise GaitzooError(
                f"{folder} already holds a result. Choose another folder, or pass --overwrite."
            )
    elif not (folder / UNFINISHED).exists() and not _is_free(folder):
        raise GaitzooError(
            f"{folder} exists and is not an earlier result. Choose a new or empty folder."
        )


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (
        folder.is_dir() and all(is_litter(p.name) for p in folder.iterdir())
    )
