"""The gallery's file. Every change is one transaction, so a kill or a second writer is safe."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gaitzoo.support.errors import GaitzooError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"GZOO")
WAIT_SECONDS = 120  # for another writer
_SCHEMA = (
    # `model` is the default one. `stamp` changes whenever anything is deleted.
    "CREATE TABLE gallery (model TEXT, stamp BLOB NOT NULL)",
    "INSERT INTO gallery VALUES (NULL, randomblob(8))",
    "CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, name TEXT)",
    """CREATE TABLE walks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
        digest BLOB UNIQUE,
        arrays BLOB NOT NULL)""",
    "CREATE INDEX walks_of_person ON walks (person)",
    # A row for each set of weights. Walks up to `embedded_to` were embedded by this `code`.
    """CREATE TABLE models (
        id INTEGER PRIMARY KEY, weights TEXT UNIQUE, code TEXT, parts INTEGER, spacing REAL,
        embedded_to INTEGER NOT NULL DEFAULT 0, threshold REAL)""",
    # `vector` is NULL for a walk that the model cannot use.
    """CREATE TABLE embeddings (
        model INTEGER NOT NULL REFERENCES models,
        walk INTEGER NOT NULL REFERENCES walks ON DELETE CASCADE,
        person INTEGER NOT NULL,
        vector BLOB,
        UNIQUE (walk, model))""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_SETTINGS = (
    "trusted_schema = OFF",
    "foreign_keys = ON",
    "secure_delete = ON",
    "page_size = 16384",
    "synchronous = FULL",
)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def exists(self) -> bool:
        """Whether there is a gallery. It is an error if the file is something else."""
        if not self.path.exists():
            return False
        with self._connected() as connection:
            return self._is_made(connection)

    def create(self) -> None:
        if self.exists():
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))
        self.path.chmod(0o600)  # an empty file may have been there
        with self.transaction(write=True) as connection:
            for statement in () if self._is_made(connection) else _SCHEMA:
                connection.execute(statement)

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")

    def compact(self) -> None:
        """Write the file afresh. Deleting zeroes a row, but not copies left by moving it."""
        with self._connected() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        try:
            opened = sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)
            with closing(opened) as connection:
                for setting in _SETTINGS:
                    connection.execute(f"PRAGMA {setting}")
                yield connection
        except sqlite3.OperationalError as error:
            raise GaitzooError(
                f"The gallery {self.path} cannot be used: {error}. Check the path, its "
                "permissions and the free space."
            ) from error
        except sqlite3.DatabaseError as error:
            raise self.damaged(error) from error

    def damaged(self, cause: object) -> GaitzooError:
        return GaitzooError(
            f"{self.path} is not a gallery, or is damaged ({cause}). Name another file, or "
            "restore a copy."
        )

    def _is_made(self, connection: sqlite3.Connection) -> bool:
        ((application, version, tables),) = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if application != APPLICATION_ID:
            if tables or application:
                raise self.damaged("it is another program's database")
            return False
        if version > FORMAT:
            raise GaitzooError(
                f"{self.path} has format {version}, and this gaitzoo reads up to {FORMAT}. "
                "Upgrade gaitzoo."
            )
        return True
