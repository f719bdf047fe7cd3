"""What the page's buttons do. Each answers in HTML, in which users' text is escaped."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2

from gaitzoo.app.pictures import pictures
from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.gallery.gallery import Gallery
from gaitzoo.gallery.kept import kept_passes
from gaitzoo.support.errors import GaitzooError, UnusableWalkError
from gaitzoo.walks.given import as_walk

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("gaitzoo.app"), autoescape=True)


def answer(work: Callable[[], dict[str, Any]], uploads: Sequence[str] = ()) -> str:
    """Do the work, and delete its uploads whatever comes of it."""
    try:
        shown = work()
    except GaitzooError as error:
        text = str(error)
        for upload in uploads:
            text = text.replace(f"{Path(upload).parent}{os.sep}", "")
        shown = {"error": text}
    finally:
        for upload in uploads:
            Path(upload).unlink(missing_ok=True)
    return _TEMPLATES.get_template("answer.html").render(shown)


def identify(gallery: Gallery, upload: str) -> dict[str, Any]:
    """`Gallery.identify` step by step, for the pictures and the times."""
    stages: dict[str, float] = {}

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        stages[stage] = time.perf_counter() - started

    engine, walk = gallery.index().engine, as_walk(upload)
    try:
        with timed("Silhouettes and keypoints"):
            passes = kept_passes(engine.recipe, walk)
        with timed("Preparing the input"):
            prepared, reasons = prepare_in_memory(passes, engine.recipe)
        if prepared is None:
            raise UnusableWalkError(reasons[0])
    except UnusableWalkError as error:
        raise UnusableWalkError(f"{upload}: {error}.") from error
    with timed(f"Embedding with {engine.name}"):
        embeddings = engine.run(prepared)
    with timed("Searching the gallery"):
        result = gallery.search(embeddings)
    seen = pictures(prepared.walks[0])
    return {"clip": Path(upload).name, "result": result, "stages": stages, "pictures": seen}


def enroll(gallery: Gallery, name: str, uploads: Sequence[str]) -> dict[str, Any]:
    done = gallery.enroll(name, uploads)
    counts = f"Walks added: {done['added']}; in all: {done['walks']}."
    return {"message": f"Enrolled {done['name']}. {counts}"}


def forget(gallery: Gallery, name: str | None) -> dict[str, Any]:
    if not name:
        raise GaitzooError("Choose whom to forget.")
    return {"message": f"Forgot {name}. Walks removed: {gallery.forget(name)}."}
