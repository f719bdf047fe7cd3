"""Archives, unpacked once into the cache."""

import lzma
import tarfile
import zipfile
import zlib
from pathlib import Path

from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic, cache_entry, short_hash, stamp

ARCHIVES = (".tar.gz", ".tar.xz", ".tar.bz2", ".tgz", ".tar", ".zip")
MAX_EXPANSION = 200  # times the archive's size, beyond a first GiB
MAX_MEMBERS = 5_000_000


def archive_stem(name: str) -> str | None:
    """The name without its archive ending, or None if it is no archive's."""
    return next((name[: -len(end)] for end in ARCHIVES if name.lower().endswith(end)), None)


def unpack(archive: Path) -> Path:
    """The folder that holds the archive's content. No member can land outside it."""
    with cache_entry(
        "archives", short_hash(str(archive.resolve())), short_hash(stamp(archive))
    ) as folder:
        if not folder.exists():
            try:
                with atomic(folder) as scratch:
                    scratch.mkdir()
                    _extract(archive, scratch)
            except (
                tarfile.TarError,
                zipfile.BadZipFile,
                zlib.error,
                lzma.LZMAError,
                EOFError,
                RuntimeError,
                OSError,
            ) as error:
                raise GaitzooError(
                    f"{archive} cannot be unpacked: {error}. Fetch it again, or unpack it yourself."
                ) from error
    return folder


def _extract(archive: Path, folder: Path) -> None:
    limit = 2**30 + MAX_EXPANSION * archive.stat().st_size

    def check(size: int, members: int) -> None:
        if size > limit or members > MAX_MEMBERS:
            raise RuntimeError(f"it expands past {limit:,} bytes or {MAX_MEMBERS:,} files")

    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            check(sum(info.file_size for info in zipped.infolist()), len(zipped.infolist()))
            zipped.extractall(folder)
        return
    with tarfile.open(archive) as tarred:
        size = 0
        for count, member in enumerate(tarred):
            size += member.size
            check(size, count)
            tarred.extract(member, folder, filter="data")
