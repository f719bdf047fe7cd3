"""CSV files: a user's listing of walks, and GaitGraph's table of keypoints."""

import csv
import re
import unicodedata
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from gaitzoo.support.errors import GaitzooError, UnusableWalkError
from gaitzoo.walks.files import check_length
from gaitzoo.walks.given import as_walk
from gaitzoo.walks.keypoint_files import frame_numbers
from gaitzoo.walks.walk import Walk

TABLES = (".csv", ".tsv")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MAX_LISTING_BYTES = 256 * 2**20
_COLUMNS = {
    "path": ("path", "file", "folder", "filename", "filepath"),
    "subject": ("subject", "person", "subjectid", "personid"),
    "condition": ("condition",),
    "view": ("view", "angle"),
    "take": ("take",),
}
_NO_VALUE = ("-", "na", "n/a", "#n/a", "nan", "null")
_FIRST_CELL = re.compile(rb"([^,;\t]*)([,;\t])")


def plain(text: str) -> str:
    """Text without the differences of case, width and spacing that tell nothing apart."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def view_name(text: str) -> str:
    """One spelling for an angle: 90, 90.0 and 90° are all 090."""
    text = plain(text)
    if re.fullmatch(r"[0-9]{1,3}([.,][0-9]*)?(e\+0?[0-2])? ?°?", text):
        return f"{float(text.rstrip(' °').replace(',', '.')):03g}"
    return text


def read_listing(path: Path) -> tuple[list[Walk], dict[str, str]]:
    """The listed walks, and the rows that were skipped with their reasons."""
    walks: list[Walk] = []
    skipped: dict[str, str] = {}
    listed: dict[Path, tuple[int, str]] = {}
    spellings: dict[str, str] = {}
    for line, row in _listing_rows(path):
        where = f"{path}, line {line}"
        if not row["path"] or not row["subject"]:
            raise GaitzooError(
                f"{where}: the {'subject' if row['path'] else 'path'} is empty. Fill it in."
            )
        subject = spellings.setdefault(plain(row["subject"]), row["subject"])
        name = row["path"].replace("\\", "/")
        try:
            location = (path.parent / name).resolve()
            present = location.exists()
        except (OSError, ValueError) as error:
            raise GaitzooError(f"{where}: {name[:80]!r} is no path. Mend it.") from error
        if not present:
            raise GaitzooError(
                f"{where}: {location} does not exist. Paths start at the listing's folder."
            )
        if location in listed:
            first, other = listed[location]
            if other != subject:
                raise GaitzooError(
                    f"{where}: line {first} gives {name} to {other!r}. Keep one of them."
                )
            skipped[f"line {line}"] = f"it repeats line {first}"
            continue
        listed[location] = line, subject
        try:
            sources = as_walk(location).sources
        except UnusableWalkError as error:
            skipped[name] = str(error)
            continue
        condition, view = plain(row.get("condition", "")), view_name(row.get("view", ""))
        take = f"{condition}/{plain(row['take'])}" if row.get("take") else name
        walks.append(Walk(name, sources, subject, take, condition or None, view or None))
    return walks, skipped


def _listing_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    if path.stat().st_size > MAX_LISTING_BYTES:
        raise GaitzooError(f"{path} is over the limit of {MAX_LISTING_BYTES >> 20} MiB. Split it.")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        for separator in SEPARATORS:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            for header in islice(reader, HEADER_WITHIN):
                if columns := _find_columns(path, header):
                    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
                    return [
                        (line, _named_cells(path, line, row, columns, len(header)))
                        for line, row in rows
                        if any(row) and not _find_columns(path, row)
                    ]
    except UnicodeDecodeError as error:
        raise GaitzooError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except csv.Error as error:
        raise GaitzooError(f"{path} is not a CSV file: {error}.") from error
    raise GaitzooError(
        f"{path} has no header with the columns 'path' and 'subject'. Add one. (In a table of "
        "keypoints, each row starts with a frame's path and has 51 numbers.)"
    )


def _find_columns(path: Path, header: list[str]) -> dict[str, int] | None:
    words = [re.sub(r"[\W_]", "", plain(cell)) for cell in header]
    places = {
        column: [index for index, cell in enumerate(words) if cell in names]
        for column, names in _COLUMNS.items()
    }
    if not places["path"] or not places["subject"]:
        return None
    for column, indices in places.items():
        if len(indices) > 1:
            rivals = " and ".join(repr(header[index]) for index in indices)
            raise GaitzooError(f"{path}: both {rivals} could be the {column}. Rename one of them.")
    return {column: indices[0] for column, indices in places.items() if indices}


def _named_cells(
    path: Path, line: int, row: list[str], columns: dict[str, int], width: int
) -> dict[str, str]:
    if any(row[width:]):
        raise GaitzooError(
            f"{path}, line {line}: more cells than the header has. "
            "Quote the cell that holds a separator."
        )
    cells = {column: row[index] if index < len(row) else "" for column, index in columns.items()}
    return {
        column: "" if cell.lower() in _NO_VALUE and column not in ("path", "subject") else cell
        for column, cell in cells.items()
    }


def _first_pose_row(path: Path) -> tuple[int, str] | None:
    """The place and the separator of the first row with a frame's path and 51 more cells."""
    with path.open("rb") as file:
        lines = file.read(2**16).splitlines()[:HEADER_WITHIN]
    for place, line in enumerate(lines):
        match = _FIRST_CELL.match(line)
        if match and re.search(rb"[/\\]", match[1]) and line.count(match[2]) >= 51:
            return place, match[2].decode()
    return None


def is_pose_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES and _first_pose_row(path) is not None


def read_pose_table(path: Path) -> dict[str, np.ndarray]:
    """Each walk's (frames, 17, 3) keypoints, with zeros for frames that have no row."""
    rows: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    first, separator = _first_pose_row(path) or (0, ",")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        reader = csv.reader(islice(file, first, None), delimiter=separator, skipinitialspace=True)
        try:
            for row in reader:
                if any(cell.strip() for cell in row):
                    walk, _, frame = (
                        row[0].strip().replace("\\", "/").removeprefix("./").rpartition("/")
                    )
                    if not walk:
                        raise ValueError(f"{frame[:80]!r} has no folder")
                    values = [float(cell.replace(",", ".").strip() or 0) for cell in row[1:52]]
                    rows[walk][frame] = np.array(values, np.float32).reshape(17, 3)
        except (ValueError, csv.Error) as error:
            raise GaitzooError(
                f"{path}, line {first + reader.line_num}: expected a frame's path and 51 numbers "
                f"({error})."
            ) from error
    walks = {}
    for walk, frames in rows.items():
        numbers = frame_numbers(list(frames))
        check_length(numbers.max())
        walks[walk] = np.zeros((numbers.max() + 1, 17, 3), np.float32)
        walks[walk][numbers] = list(frames.values())
    return walks
