"""Protocols: who trains, who is gallery, and who is probe."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gaitzoo.datasets.dataset import Dataset
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import StrPath, natural_key, read_json
from gaitzoo.walks.walk import Walk

GALLERY = "gallery"
DERIVED = "derived"


@dataclass(frozen=True)
class Protocol:
    """`role` gives GALLERY, the name of a set of probes, or None for a walk that is not used.

    `is_test` picks the test people; without it the protocol trains nobody and tests everybody.
    """

    name: str
    description: str
    role: Callable[[Walk], str | None]
    is_test: Callable[[str], bool] | None = None
    layout: str | None = None
    absent_are_errors: bool = False

    def test_people(self, data: Dataset) -> list[str]:
        return [
            subject for subject in data.subjects if self.is_test is None or self.is_test(subject)
        ]


def _number(subject: str) -> int:
    if not subject.isdecimal():
        raise GaitzooError(
            f"This protocol needs numbered people; found {subject!r}. Use the protocol {DERIVED!r}."
        )
    return int(subject)


def _casia_b(name: str, last_trained: int) -> Protocol:
    return Protocol(
        name,
        f"people after {last_trained:03d}; gallery nm-01..04; probes nm-05..06, bg and cl",
        lambda walk: (
            GALLERY if walk.condition == "nm" and (walk.number or 0) <= 4 else walk.condition
        ),
        lambda subject: _number(subject) > last_trained,
        "casia_b",
    )


def _first_two(walk: Walk) -> str:
    return GALLERY if walk.number in (1, 2) else "all"


_OU_MVLP = Protocol(
    "ou_mvlp",
    "even ids and 10307; gallery 01; probes 00",
    lambda walk: GALLERY if walk.number == 1 else "all",
    lambda subject: _number(subject) % 2 == 0 or _number(subject) == 10307,
    "ou_mvlp",
)
_PSYMO = Protocol(
    "psymo",
    "gallery nm run 0; probes all other walks; a view includes the direction",
    lambda walk: GALLERY if (walk.condition, walk.number) == ("nm", 0) else "all",
    layout="psymo",
)
_NAMED = (
    _casia_b("casia_b", 74),
    _casia_b("casia_b_62", 62),
    _OU_MVLP,
    replace(_OU_MVLP, name="ou_mvlp_strict", absent_are_errors=True),
    Protocol(
        "ou_lp",
        "gallery Seq00; probes Seq01",
        lambda w: "all" if w.number else GALLERY,
        layout="ou_lp",
    ),
    Protocol("casia_a", "gallery walks 1 and 2; probes 3 and 4", _first_two, layout="casia_a"),
    Protocol(
        "casia_c",
        "gallery fn00 and fn01; probes the other fn, fs, fq and fb",
        lambda walk: (
            GALLERY if walk.condition == "fn" and walk.number in (0, 1) else walk.condition
        ),
        layout="casia_c",
    ),
    Protocol(
        "kth",
        "gallery d1 passes 1 and 2; probes the other d1, and d2 to d4",
        lambda walk: (
            "d2-d4" if walk.condition != "d1" else GALLERY if walk.number in (1, 2) else "d1"
        ),
        layout="kth",
    ),
    _PSYMO,
    Protocol(
        "psymo_normal",
        "gallery nm run 0 of all views together; probes nm run 1",
        lambda walk: None if walk.condition != "nm" else "pooled" if walk.number else GALLERY,
        layout="psymo",
    ),
    Protocol(
        "kinect",
        "people after 074; gallery walks 1 and 2; probes the rest",
        _first_two,
        lambda subject: _number(subject) > 74,
    ),
)
PROTOCOLS = {protocol.name: protocol for protocol in _NAMED}
POOLED = "pooled"  # a set of probes by this name meets the gallery's views all at once


def derive(walks: Sequence[Walk]) -> Protocol:
    """For any dataset: the first half of each person's recordings in their usual condition,
    four at most, are the gallery, and the rest are probes by condition."""
    takes: dict[str, dict[str | None, set[str]]] = defaultdict(lambda: defaultdict(set))
    for walk in walks:
        takes[walk.subject][walk.condition].add(walk.take)
    enrolled = set()
    for subject, conditions in takes.items():
        usual = max(
            conditions, key=lambda name: (name in ("nm", "fn", "normal"), len(conditions[name]))
        )
        ordered = sorted(conditions[usual], key=natural_key)
        enrolled |= {(subject, take) for take in ordered[: min(max(len(ordered) // 2, 1), 4)]}
    return Protocol(
        DERIVED,
        "gallery the first half (at most four) of each person's usual walks; probes the rest",
        lambda walk: GALLERY if (walk.subject, walk.take) in enrolled else walk.condition or "all",
    )


def choose_protocol(data: Dataset, name: StrPath | None = None) -> Protocol:
    """The named protocol; or the layout's own if the data has its test people; or a derived one.

    A path names an OpenGait partition file, whose TEST_SET replaces the test people.
    """
    if name is None:
        own = PROTOCOLS.get(data.layout)
        return own if own and len(own.test_people(data)) > 1 else derive(data.walks)
    if str(name).lower().endswith(".json"):
        return _partitioned(data, Path(name))
    if name == DERIVED:
        return derive(data.walks)
    if name not in PROTOCOLS:
        raise unknown("protocol", name, [*PROTOCOLS, DERIVED])
    protocol = PROTOCOLS[str(name)]
    if protocol.layout not in (None, data.layout):
        raise GaitzooError(
            f"The protocol {name} is for the {protocol.layout} layout, and {data.origin} has the "
            f"{data.layout} layout. Leave the protocol out to have one chosen."
        )
    if not protocol.test_people(data):
        raise GaitzooError(
            f"{data.origin} has none of the test people of {name} ({protocol.description})."
        )
    return protocol


def _partitioned(data: Dataset, path: Path) -> Protocol:
    def plain(subject: object) -> str:
        return str(subject).strip().lstrip("0")

    content = read_json(path)
    listed = (
        {key.upper(): value for key, value in content.items()}.get("TEST_SET")
        if isinstance(content, dict)
        else None
    )
    if not isinstance(listed, list):
        raise GaitzooError(f"{path} has no list TEST_SET. Give an OpenGait partition file.")
    tested = set(map(plain, listed))
    if not tested & set(map(plain, data.subjects)):
        raise GaitzooError(
            f"Nobody in the TEST_SET of {path} is in {data.origin}. Check the names."
        )
    base = PROTOCOLS.get(data.layout) or derive(data.walks)
    roles = base.description[base.description.index("gallery") :]
    return replace(
        base,
        name=f"{base.name} with {path.name}",
        description=f"the people of TEST_SET; {roles}",
        is_test=lambda subject: plain(subject) in tested,
    )
