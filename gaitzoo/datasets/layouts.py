"""Reading subject, condition and view from where a walk lies."""

import re
from dataclasses import dataclass, replace

from gaitzoo.datasets.scan import Found, Parts
from gaitzoo.datasets.tables import view_name
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.walks.walk import Walk


@dataclass(frozen=True)
class Layout:
    """Patterns for the end of a walk's path, and whether its views were filmed at once."""

    patterns: tuple[str, ...]
    simultaneous: bool = True

    def label(self, path: str) -> dict[str, str] | None:
        for pattern in self.patterns:
            if match := re.search(f"(?:^|/){pattern}$", path, re.IGNORECASE):
                return match.groupdict()
        return None


_CASIA_B = r"(?P<condition>nm|bg|cl)-(?P<number>\d\d)"
LAYOUTS = {
    "casia_b": Layout(
        (
            rf"(?P<subject>\d{{3}})/{_CASIA_B}/(?P<view>\d{{3}})",
            rf"(?P<subject>\d{{3}})-{_CASIA_B}-(?P<view>\d{{3}})",
        )
    ),
    "casia_a": Layout((r"(?P<subject>[^/]+)/(?P<view>00|45|90)_(?P<number>[1-4])",), False),
    "casia_c": Layout((r"(?P<subject>\d{3})/(?P<condition>f[nsqb])(?P<number>\d\d)",)),
    "psymo": Layout(
        (
            r"(?P<subject>\d+)/\d+_(?P<view>\d+_(?P<direction>[01]))_(?P<number>\d)_(?P<condition>[a-z]+)",
        )
    ),
    "ou_mvlp": Layout(
        (
            r"Silhouette_(?P<view>\d{3})-(?P<number>\d\d)/(?P<subject>\d{5})",
            r"(?P<subject>\d{5})/(?P<view>\d{3})_(?P<number>\d\d)",
            r"(?P<subject>\d{5})/(?P<number>0[01])/(?P<view>\d{3})",
        )
    ),
    "kth": Layout((r"(?P<subject>person\d\d)/(?P<condition>d[1-4])-(?P<number>\d+)",)),
    "ou_lp": Layout((r"Seq(?P<number>\d\d)/(?P<subject>\d{7})",)),
}
FOLDERS = "folders"
_KIND_WORDS = "silhouettes?|masks?|frames|geis?|skeletons?|keypoints|poses?|videos?"
_KIND_FOLDER = re.compile(_KIND_WORDS, re.IGNORECASE)
_KIND_ENDING = re.compile(r"(?<=.)[_-](gei|keypoints)$", re.IGNORECASE)
_SPLIT_FOLDER = re.compile(
    r"train(ing)?|val(id|idation)?|test(ing)?|gallery|probes?", re.IGNORECASE
)
_NUMBERED = re.compile(r"(.*?)[-_ ]?([0-9]{1,9})")
_WALK_WORDS = ("", "walk", "seq", "take", "clip", "trial", "run", "pass", "video", "gei")
_CONDITIONS = ("nm", "bg", "cl", "normal", "bag", "coat", "fast", "slow")


def label_walks(
    found: list[Found], root: str, layout: str | None
) -> tuple[str, list[Walk], dict[str, str]]:
    """The layout's name, its walks, and what did not fit it."""
    if layout not in (None, FOLDERS, *LAYOUTS):
        raise unknown("layout", layout, [*LAYOUTS, FOLDERS])
    found = [replace(item, parts=_without_kind(item.parts)) for item in found]
    paths = ["/".join((root, *item.parts)) for item in found]
    if layout is None:
        sample = paths[:: max(1, len(paths) // 500)]
        fitting = (
            n
            for n, known in LAYOUTS.items()
            if sum(bool(known.label(p)) for p in sample) > 0.8 * len(sample)
        )
        layout = next(fitting, FOLDERS)
    if layout == FOLDERS:
        walks = _from_folders(found, root)
    else:
        walks = [
            _from_pattern(item, path, LAYOUTS[layout])
            for item, path in zip(found, paths, strict=True)
        ]
    skipped = {
        "/".join(item.parts) or root: f"its path does not fit the {layout} layout"
        for item, walk in zip(found, walks, strict=True)
        if walk is None
    }
    return layout, _merge([walk for walk in walks if walk], by_name=layout == FOLDERS), skipped


def names_a_kind(name: str) -> bool:
    """Whether a name, such as "frames" or "a_gei", says what a file is rather than whose."""
    return bool(_KIND_FOLDER.fullmatch(name) or _KIND_ENDING.search(name))


def _without_kind(parts: Parts) -> Parts:
    """The path that a walk's frames, GEI and keypoints have in common."""
    if len(parts) >= 4 and parts[-1] in (
        parts[-2],
        f"{parts[-2]}-sils",
    ):  # OpenGait's view/view.pkl
        parts = parts[:-1]
    kept = tuple(part for part in parts if not _KIND_FOLDER.fullmatch(part))
    if len(kept) == 1 and kept[-1] != parts[-1]:  # person/gei.png
        return kept
    return (*kept[:-1], _KIND_ENDING.sub("", kept[-1])) if kept else kept


def _from_pattern(item: Found, path: str, layout: Layout) -> Walk | None:
    labels = layout.label(path)
    if labels is None:
        return None
    condition = labels.get("condition", "").lower() or None
    view = view_name(labels["view"]) if "view" in labels else None
    moment = (
        condition,
        labels["number"],
        labels.get("direction"),
        None if layout.simultaneous else view,
    )
    take = "-".join(part for part in moment if part)
    name = "/".join(item.parts) or path
    return Walk(
        name,
        {item.kind: item.source},
        labels["subject"],
        take,
        condition,
        view,
        int(labels["number"]),
    )


def _word_and_number(name: str) -> tuple[str, int | None]:
    match = _NUMBERED.fullmatch(name)
    return (match[1].casefold(), int(match[2])) if match else (name.casefold(), None)


def _subject_level(paths: list[Parts]) -> int:
    """How many folders that only wrap the dataset, or split it, lie above the people."""
    level = 0
    while paths and all(len(path) > level + 1 for path in paths):
        names, below = ({path[at] for path in paths} for at in (level, level + 1))
        holds_people = all(len(path) > level + 2 for path in paths) and not all(
            _word_and_number(name)[0] in (*_CONDITIONS, *_WALK_WORDS[1:]) for name in below
        )
        if not (len(names) == 1 and holds_people) and not all(map(_SPLIT_FOLDER.fullmatch, names)):
            break
        level += 1
    return level


def _from_folders(found: list[Found], root: str) -> list[Walk | None]:
    """`person/walk`, or `person/condition/view`."""
    paths = [item.parts for item in found if item.parts]
    if not paths:
        raise GaitzooError(
            f"{root} is one walk, not a dataset. "
            "Name the folder that holds a folder for each person."
        )
    level = _subject_level(paths)
    if len(paths) > 1 and all(
        len(p) == level + 1 and _word_and_number(p[-1])[0] in (*_CONDITIONS, *_WALK_WORDS[1:])
        for p in paths
    ):
        raise GaitzooError(
            f"{root} holds the walks of one person. "
            "Name the folder above it, with a folder for each person."
        )
    leaves = [_word_and_number(path[-1]) for path in paths if len(path) > level + 2]
    counted = all(
        word in _WALK_WORDS and number is not None and (word or number < 15)
        for word, number in leaves
    )

    def label(item: Found) -> Walk:
        subject, *rest = item.parts[level:]
        walk = Walk("/".join(item.parts), {item.kind: item.source}, subject, "/".join(item.parts))
        if not rest:
            return walk
        word, number = _word_and_number(rest[0])
        if len(rest) == 1:
            return replace(walk, condition=word if word in _CONDITIONS else None, number=number)
        condition = None if word in _WALK_WORDS else word
        if counted:
            return replace(walk, condition=condition, number=_word_and_number(rest[-1])[1])
        take = "/".join(item.parts[:-1])
        return replace(
            walk, take=take, condition=condition, view=view_name(rest[-1]), number=number
        )

    return [label(item) if item.parts else None for item in found]


def _merge(walks: list[Walk], by_name: bool) -> list[Walk]:
    """Join the frames, GEI and keypoints of one walk."""
    merged: dict[tuple[object, ...], Walk] = {}
    for walk in walks:
        key: tuple[object, ...] = (walk.name,) if by_name else (walk.subject, walk.take, walk.view)
        while key in merged and walk.sources.keys() & merged[key].sources.keys():
            key = (*key, "again")
        if key in merged:
            merged[key].sources.update(walk.sources)
        else:
            merged[key] = walk
    return list(merged.values())
