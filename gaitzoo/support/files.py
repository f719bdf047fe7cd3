"""The cache folder, and writes that a kill or a full disk cannot leave half done."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from gaitzoo.support.errors import GaitzooError

StrPath = str | os.PathLike[str]


def cache_folder(kind: str) -> Path:
    """A folder of the cache. It holds silhouettes, so only its owner can read it."""
    root = Path(os.environ.get("GAITZOO_CACHE") or platformdirs.user_cache_dir("gaitzoo"))
    folder = root / kind
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def check_new(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GaitzooError(f"{folder} already holds files. Choose a new or empty folder.")


def check_new_file(path: Path, overwrite: bool) -> None:
    if path.is_dir() or (path.exists() and not overwrite):
        raise GaitzooError(
            f"{path} exists. Choose another name, or pass --overwrite to replace a file."
        )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{path.name}")
    remove(scratch)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        remove(scratch)


@contextmanager
def cache_entry(kind: str, slot: str, version: str) -> Iterator[Path]:
    """Yield, under a lock, the path for one version of a cached thing; drop its other versions."""
    folder = cache_folder(kind)
    with FileLock(folder / f"{slot}.lock"):
        entry = folder / f"{slot}-{version}"
        for other in [*folder.glob(f"{slot}-*"), *folder.glob(f".partial-{slot}-*")]:
            if other != entry:
                remove(other)
        yield entry


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(value, indent=1, ensure_ascii=True) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise GaitzooError(f"{path} cannot be read as JSON: {error}.") from error


def read_versioned(path: Path, newest: int, *needed: str) -> dict[str, Any]:
    """A stored JSON record, unless a later release wrote it."""
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise GaitzooError(f"{path} has no format number, so gaitzoo did not write it.")
    if content["format"] > newest:
        raise GaitzooError(
            f"{path} has format {content['format']}, and this gaitzoo reads up to {newest}. "
            "Upgrade gaitzoo."
        )
    if missing := [key for key in needed if key not in content]:
        raise GaitzooError(f"{path} is damaged: it lacks {missing[0]!r}. Restore a copy.")
    return content


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(*values: object) -> str:
    """A name for the `repr` of some values."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:20]


@cache
def code_digest(*packages: str) -> str:
    """What changes when these packages of gaitzoo do, and with them what they would make."""
    root = Path(__file__).parents[1]
    paths = [path for package in packages for path in sorted((root / package).glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:20]


def stamp(path: StrPath) -> tuple[int, int, int]:
    """What changes when a file does. The change time catches copies that keep their date."""
    status = os.stat(path)  # noqa: PTH116 (a Path object a frame would triple a dataset's scan)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def natural_key(text: str) -> list[Any]:
    """Sort key under which frame 2 comes before frame 10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
