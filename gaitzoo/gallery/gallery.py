"""The gallery: enrolling, identifying and forgetting people."""

import hashlib
import sqlite3
import unicodedata
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.catalog.registry import find_run, user_models
from gaitzoo.datasets.parallel import each_walk
from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.datasets.tables import plain
from gaitzoo.gallery import calibration, decision, kept
from gaitzoo.gallery.index import Index
from gaitzoo.gallery.store import Store
from gaitzoo.recognition.engine import Engine, open_engine
from gaitzoo.recognition.inputs import Given, Walks, check_top, read_given
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath
from gaitzoo.walks.walk import Walk

DEFAULT_MODEL = "stride"
MAX_NAME = 200


class Gallery:
    """Enrolled people in one SQLite file, which the first `enroll` makes.

    `model` is a zoo name or a run folder. Enrolling with one makes it this gallery's default.
    Names that differ only in letter case or spacing are one person's.
    """

    def __init__(self, path: StrPath, model: StrPath | None = None) -> None:
        self.path = Path(path).expanduser()
        self._store = Store(self.path)
        self._store.exists()
        run = None if model is None else find_run(model)
        if run is None and model in user_models:
            raise GaitzooError(f"{model} has no lasting weights. Train it, and name the run.")
        self._model = str(run.folder.resolve()) if run else model and str(model)
        self._index: Index | None = None

    def __repr__(self) -> str:
        return f"Gallery({str(self.path)!r})"

    @property
    def model(self) -> str:
        if self._model or not self._store.exists():
            return self._model or DEFAULT_MODEL
        with self._store.transaction() as connection:
            return str(
                connection.execute("SELECT model FROM gallery").fetchone()[0] or DEFAULT_MODEL
            )

    def people(self) -> dict[str, int]:
        """Each enrolled person's number of walks."""
        if not self._store.exists():
            return {}
        with self._store.transaction() as connection:
            counted = connection.execute(
                "SELECT name, (SELECT count(*) FROM walks WHERE person = people.id) "
                "FROM people ORDER BY key"
            )
            return dict(counted)

    def enroll(self, name: str, walks: Walks) -> dict[str, Any]:
        """Add one walk or several; each pass of a video is a walk. All are added, or none.

        The result has the `name`, how many walks were `added`, and how many `walks` they now have.
        """
        name = _clean_name(name)
        given = read_given(walks)
        given.require(every=True)
        engine = self.engine()
        passes = [each for own, _ in _embedded(given, engine, every=True).values() for each in own]
        packed = [kept.pack(each) for each in passes]
        self._store.create()
        with self._store.transaction(write=True) as connection:
            connection.execute(
                "INSERT OR IGNORE INTO people (key, name) VALUES (?, ?)", (plain(name), name)
            )
            ((person, name),) = connection.execute(
                "SELECT id, name FROM people WHERE key = ?", (plain(name),)
            )
            added = sum(
                _add_walk(connection, person, walk.name, arrays)
                for walk, arrays in zip(passes, packed, strict=True)
            )
            connection.execute("UPDATE gallery SET model = coalesce(?, model)", (self._model,))
            ((total,),) = connection.execute(
                "SELECT count(*) FROM walks WHERE person = ?", (person,)
            )
        self._index_for(engine).embed_new_walks()
        return {"name": name, "added": added, "walks": total}

    def identify(self, walks: Walks, top: int = 5) -> Any:
        """The `name`, None for a stranger, and the `top` `candidates`; a list for a list of walks.

        The nearest is named if its `score` is under the `threshold`. Among several walks, an
        unusable one gets no candidates and a `reason`, and the rest go on.
        """
        check_top(top)
        given = read_given(walks)
        given.require(every=False)
        index = self.index()
        found = {}
        for place, (_, embeddings) in _embedded(given, index.engine, every=False).items():
            found[place] = self.search(embeddings, top)
        return given.answers(found, score=None, threshold=index.threshold)

    def search(self, embeddings: np.ndarray, top: int = 5) -> dict[str, Any]:
        """`identify` for one walker's (passes, parts, dim) embeddings by this gallery's model."""
        index = self.index()
        result = self._decide(index, _pooled(embeddings), top)
        if len(embeddings) > 1:
            names = {self._decide(index, each, 1)["name"] for each in embeddings} - {None}
            if len(names) > 1:  # dressed alike, so that the video could not tell them apart
                reason = "Its passes match different people. Separate them with gaitzoo extract."
                return {**result, "name": None, "reason": reason}
        return result

    def _decide(self, index: Index, embedding: np.ndarray, top: int) -> dict[str, Any]:
        people, apart = index.nearest(index.distances(embedding), max(top, decision.RIVALS + 1))
        with self._store.transaction() as connection:
            rows = [
                connection.execute("SELECT name FROM people WHERE id = ?", (person,)).fetchone()
                for person in people[:top].tolist()
            ]
        if None in rows:  # forgotten a moment ago, by another process
            return self._decide(self.index(), embedding, top)
        candidates = [
            {"name": name, "distance": float(d)} for (name,), d in zip(rows, apart, strict=False)
        ]
        score = decision.score(apart, index.spacing) if candidates else None
        return {
            "name": candidates[0]["name"]
            if score is not None and score < index.threshold
            else None,
            "score": score,
            "threshold": index.threshold,
            "candidates": candidates,
        }

    def forget(self, name: str) -> int:
        """Remove a person, leaving no trace in the file. Returns how many walks they had."""
        name = _clean_name(name)
        self._require()
        with self._store.transaction(write=True) as connection:
            ((count,),) = connection.execute(
                "SELECT count(*) FROM walks WHERE person = (SELECT id FROM people WHERE key = ?)",
                (plain(name),),
            )
            if not connection.execute("DELETE FROM people WHERE key = ?", (plain(name),)).rowcount:
                raise GaitzooError(
                    f"Nobody named {name!r} is in {self.path}. gaitzoo people lists who is."
                )
            connection.execute("UPDATE gallery SET stamp = randomblob(8)")
        self._index = None
        self._store.compact()
        return int(count)

    def calibrate(self, rate: float = 0.01, strangers: Walks | None = None) -> dict[str, Any]:
        """Set this model's threshold so that about `rate` of strangers are accepted.

        Each enrolled person plays the stranger in turn, unless walks of real `strangers` are given.
        """
        if not 0 < rate < 1:
            raise GaitzooError(
                f"The rate is a share between 0 and 1, such as 0.01; received {rate}."
            )
        index, embeddings = self.index(), None
        given = None if strangers is None else read_given(strangers)
        calibration.check_enough(index, None if given is None else len(given.names))
        if given is not None:
            found = _embedded(given, index.engine, every=True)
            embeddings = np.stack([_pooled(own) for _, own in found.values()])
        result = calibration.calibrate(index, rate, embeddings)
        with self._store.transaction(write=True) as connection:
            connection.execute(
                "UPDATE models SET threshold = ? WHERE weights = ?",
                (result["threshold"], index.engine.weights),
            )
        return result

    def engine(self) -> Engine:
        model = self.model
        if not self._model and Path(model).is_absolute() and not Path(model).is_dir():
            raise GaitzooError(
                f"{self.path} uses the run {model}, which is gone. Name the model to use."
            )
        return open_engine(model)

    def index(self) -> Index:
        self._require()
        index = self._index_for(self.engine())
        index.refresh()
        return index

    def _index_for(self, engine: Engine) -> Index:
        if self._index is None or self._index.engine.weights != engine.weights:
            self._index = Index(self._store, engine)
        return self._index

    def _require(self) -> None:
        if not self._store.exists():
            raise GaitzooError(f"There is no gallery at {self.path}. Enrol somebody first.")


def _clean_name(name: str) -> str:
    if not isinstance(name, str):
        raise GaitzooError(f"A name is text; received {type(name).__name__}.")
    cleaned = unicodedata.normalize("NFC", name).strip()
    hidden = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in cleaned)
    if hidden or not 0 < len(cleaned) <= MAX_NAME:
        raise GaitzooError(
            f"A name has 1 to {MAX_NAME} characters on one line; received {name[:MAX_NAME]!r}."
        )
    return cleaned


def _embedded(
    given: Given, engine: Engine, every: bool
) -> dict[int, tuple[list[Walk], np.ndarray]]:
    """The usable passes of each usable walk, with their embeddings."""
    places, found = list(given.walks), {}
    results = each_walk(partial(kept.kept_passes, engine.recipe), list(given.walks.values()))
    for place, passes in zip(places, results, strict=True):
        prepared, reasons = (
            (None, {0: passes})
            if isinstance(passes, str)
            else prepare_in_memory(passes, engine.recipe)
        )
        if prepared is None:
            given.reject(place, reasons[0])
            given.require(every)
        else:
            found[place] = prepared.walks, engine.run(prepared)
    return found


def _pooled(embeddings: np.ndarray) -> np.ndarray:
    """The mean, brought back to the passes' own length: a shorter one is nearer to everybody."""
    mean, lengths = embeddings.mean(axis=0), np.linalg.norm(embeddings, axis=-1, keepdims=True)
    return (
        mean
        * lengths.mean(axis=0)
        / np.maximum(np.linalg.norm(mean, axis=-1, keepdims=True), 1e-12)
    )


def _add_walk(connection: sqlite3.Connection, person: int, walk: str, arrays: bytes) -> bool:
    digest = hashlib.sha256(arrays).digest()[:16]
    owner = connection.execute(
        "SELECT person, name FROM walks JOIN people ON person = people.id WHERE digest = ?",
        (digest,),
    ).fetchone()
    if owner and owner[0] != person:
        raise GaitzooError(f"{walk} is already enrolled as {owner[1]!r}. Forget them first.")
    if not owner:
        connection.execute(
            "INSERT INTO walks (person, digest, arrays) VALUES (?, ?, ?)", (person, digest, arrays)
        )
    return not owner
