"""One model's embeddings of a gallery's walks: kept up to date in the file, searched in memory."""

import sqlite3
import zipfile
import zlib
from dataclasses import dataclass

import numpy as np

from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.evaluation.distances import Reference
from gaitzoo.gallery import decision, kept
from gaitzoo.gallery.store import Store
from gaitzoo.recognition.engine import Engine
from gaitzoo.support.files import code_digest, short_hash
from gaitzoo.support.progress import log

WALKS_A_STEP = 64  # embedded between two commits
BYTES_A_BLOCK = 2**24


@dataclass(frozen=True)
class _Block:
    people: np.ndarray
    reference: Reference


class Index:
    def __init__(self, store: Store, engine: Engine) -> None:
        self.store, self.engine = store, engine
        self._code = short_hash(code_digest("walks", "models", "layers"), engine.recipe)
        self._stamp, self._read_to = b"", 0
        self._blocks: list[_Block] = []
        self.people = np.zeros(0, int)  # of each walk
        self.spacing, self.threshold = 0.0, decision.THRESHOLD

    def embed_new_walks(self) -> None:
        """Embed what these weights have not: after a change of model, that is everything."""
        announced = False
        while True:
            with self.store.transaction() as connection:
                model = self._model(connection)
                rows = (
                    model
                    and connection.execute(
                        "SELECT id, arrays FROM walks WHERE id > ? ORDER BY id LIMIT ?",
                        (model[1], WALKS_A_STEP),
                    ).fetchall()
                )
            if model is None:
                self._add_model()
                continue
            if not rows:
                return
            if len(rows) == WALKS_A_STEP and not announced:
                log.info(f"Embedding the gallery's walks with {self.engine.name}.")
                announced = True
            self._add_embeddings(model[0], rows)

    def _model(self, connection: sqlite3.Connection) -> tuple[int, int] | None:
        return connection.execute(
            "SELECT id, embedded_to FROM models WHERE weights = ? AND code = ?",
            (self.engine.weights, self._code),
        ).fetchone()

    def _add_model(self) -> None:
        spacing = decision.usual_spacing(self.engine)
        with self.store.transaction(write=True) as connection:
            if self._model(connection) is None:
                ((model,),) = connection.execute(
                    "INSERT INTO models (weights, code, spacing) VALUES (?1, ?2, ?3) "
                    "ON CONFLICT (weights) DO UPDATE SET code = ?2, spacing = ?3, embedded_to = 0 "
                    "RETURNING id",
                    (self.engine.weights, self._code, spacing),
                ).fetchall()
                connection.execute("DELETE FROM embeddings WHERE model = ?", (model,))
                connection.execute("UPDATE gallery SET stamp = randomblob(8)")

    def _add_embeddings(self, model: int, rows: list[tuple[int, bytes]]) -> None:
        try:
            walks = [kept.unpack(str(number), packed) for number, packed in rows]
        except (ValueError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise self.store.damaged(error) from error
        prepared, _ = prepare_in_memory(walks, self.engine.recipe)
        vectors, parts = {}, None
        if prepared is not None:
            embeddings = self.engine.run(prepared).astype("<f4", copy=False)
            vectors = {w.name: e.tobytes() for w, e in zip(prepared.walks, embeddings, strict=True)}
            parts = embeddings.shape[1]
        with self.store.transaction(write=True) as connection:
            # Through `walks`, since somebody may have been forgotten meanwhile.
            connection.executemany(
                "INSERT OR IGNORE INTO embeddings SELECT ?, id, person, ? FROM walks WHERE id = ?",
                [(model, vectors.get(str(number)), number) for number, _ in rows],
            )
            connection.execute(
                "UPDATE models SET embedded_to = max(embedded_to, ?), parts = coalesce(?, parts) "
                "WHERE id = ?",
                (rows[-1][0], parts, model),
            )

    def refresh(self) -> None:
        """Bring memory up to date, reading only what is new unless something was deleted."""
        self.embed_new_walks()
        with self.store.transaction() as connection:
            ((model, parts, self.spacing, threshold, stamp),) = connection.execute(
                "SELECT id, parts, spacing, threshold, stamp FROM models, gallery "
                "WHERE weights = ?",
                (self.engine.weights,),
            )
            self.threshold = threshold or decision.THRESHOLD
            if stamp != self._stamp:
                self._stamp, self._read_to, self._blocks = stamp, 0, []
                self.people = self.people[:0]
            cursor = connection.execute(
                "SELECT rowid, person, vector FROM embeddings WHERE rowid > ? AND +model = ?",
                (self._read_to, model),
            )
            known, unusable, size = len(self._blocks), 0, 16
            while rows := cursor.fetchmany(size):
                self._read_to = rows[-1][0]
                usable = [row for row in rows if row[2] is not None]
                unusable += len(rows) - len(usable)
                if usable:
                    self._blocks.append(self._block(usable, parts))
                    size = max(BYTES_A_BLOCK // len(usable[0][2]), 1)
        if added := [block.people for block in self._blocks[known:]]:
            self.people = np.concatenate([self.people, *added])
        if unusable:
            log.warning(
                f"{self.engine.name} cannot use {unusable:,} of the gallery's walks, which "
                "are left out. Enrol those people from videos, or choose another model."
            )

    def _block(self, rows: list[tuple[int, int, bytes]], parts: int) -> _Block:
        try:
            vectors = np.frombuffer(b"".join(row[2] for row in rows), "<f4")
            reference = Reference(vectors.reshape(len(rows), parts, -1))
        except (ValueError, TypeError) as error:
            raise self.store.damaged(error) from error
        return _Block(np.array([row[1] for row in rows]), reference)

    def embedding(self, place: int) -> np.ndarray:
        for block in self._blocks:
            if place < len(block.people):
                return block.reference.embedding(place)
            place -= len(block.people)
        raise IndexError(place)

    def distances(self, embedding: np.ndarray) -> np.ndarray:
        """To each walk."""
        found = [block.reference.distances(embedding[None])[0] for block in self._blocks]
        return np.concatenate([np.zeros(0, np.float32), *found])

    def nearest(self, apart: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The nearest people by their nearest walks, and their distances. Infinity is left out."""
        looked = 16 * count
        while True:
            close = apart.argpartition(looked)[:looked] if looked < len(apart) else slice(None)
            order = apart[close].argsort(kind="stable")
            people, sorted_apart = self.people[close][order], apart[close][order]
            firsts = np.sort(np.unique(people, return_index=True)[1])[:count]
            if len(firsts) == count or looked >= len(apart):
                firsts = firsts[np.isfinite(sorted_apart[firsts])]
                return people[firsts], sorted_apart[firsts]
            looked *= 8
