"""Scoring embeddings under a protocol, for each pair of probe view and gallery view."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from gaitzoo.evaluation import scores
from gaitzoo.evaluation.distances import Reference
from gaitzoo.evaluation.protocols import GALLERY, POOLED, Protocol
from gaitzoo.support.cores import capped_threads
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import natural_key
from gaitzoo.walks.walk import Walk

CMC_RANKS = 20
BINS = 2**14
PROBES_AT_ONCE = 512
Cell = tuple[str, str]  # probe view, gallery view


@dataclass
class _Tally:
    """What one row of the result gathers: a set of probes, in the same or in other views."""

    cells: dict[Cell, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    genuine: np.ndarray = field(default_factory=lambda: np.zeros(BINS, int))
    pairs: np.ndarray = field(default_factory=lambda: np.zeros(BINS, int))

    def add(self, other: "_Tally") -> None:
        self.genuine += other.genuine
        self.pairs += other.pairs
        for cell, blocks in other.cells.items():
            self.cells[cell] += blocks

    def joined(self) -> dict[Cell, list[np.ndarray]]:
        """For each cell that has any: the probes, their ranks and their precisions."""
        cells = {
            cell: list(map(np.concatenate, zip(*blocks, strict=True)))
            for cell, blocks in self.cells.items()
        }
        return {cell: arrays for cell, arrays in cells.items() if len(arrays[0])}


Tallies = dict[tuple[str, bool], _Tally]  # by the probes' set, and whether the views are the same


def score(
    embeddings: np.ndarray,
    walks: Sequence[Walk],
    protocol: Protocol,
    can_probe: np.ndarray | None = None,
) -> dict[str, Any]:
    """`rows` of scores and view-by-view `matrices` of rank-1, for (walks, parts, dim) embeddings.

    Each pair of views is scored alone and the pairs are averaged, the same views apart from
    the different ones. If people were not filmed from common views, the views are pooled.
    """
    if not np.isfinite(embeddings.sum()):
        raise GaitzooError(
            "Some embeddings are not finite. The model's training diverged; train it again."
        )
    roles = np.array(
        [
            protocol.role(w) if not protocol.is_test or protocol.is_test(w.subject) else None
            for w in walks
        ],
        object,
    )
    _, people = np.unique([walk.subject for walk in walks], return_inverse=True)
    enrolled = roles == GALLERY
    if can_probe is not None:
        roles[~can_probe & ~enrolled] = None
    sets = list(dict.fromkeys(role for role in roles if role not in (None, GALLERY)))
    views = np.array([walk.view or "" for walk in walks], object)
    if sets == [POOLED] or not _views_are_common(views[enrolled], people[enrolled]):
        views[:] = ""
    if len(set(people[enrolled])) < 2:
        raise GaitzooError(
            f"The gallery of the protocol {protocol.name} holds fewer than two people. Add people."
        )

    tallies = _tally(embeddings, roles, views, people, protocol.absent_are_errors)
    names = sorted(set(views[roles != None]), key=natural_key)  # noqa: E711 (element-wise)
    rows, matrices = [], {}
    for name in sorted(sets, key=lambda name: (name not in ("nm", "fn"), name)):
        cells = {same: tallies[name, same].joined() for same in (True, False)}
        for same, label in ((True, "same" if len(names) > 1 else "all"), (False, "cross")):
            if cells[same]:
                rows.append(
                    {
                        "probes": name,
                        "views": label,
                        **_row(cells[same], tallies[name, same], people),
                    }
                )
        if len(names) > 1:
            rank1 = {
                cell: 100 * float(np.mean(ranks == 1))
                for cell, (_, ranks, _) in (cells[True] | cells[False]).items()
            }
            matrices[name] = {
                "views": names,
                "rank1": [[rank1.get((p, g)) for g in names] for p in names],
            }
    if not rows:
        raise GaitzooError(
            f"The protocol {protocol.name} leaves no probe whose person is in the gallery. "
            "Each person needs two walks or more that the model did not train on."
        )
    absent = "count as errors" if protocol.absent_are_errors else "are left out"
    return {
        "protocol": protocol.name,
        "description": f"{protocol.description}; probes with no gallery walk {absent}",
        "gallery_people": len(set(people[enrolled])),
        "rows": rows,
        "matrices": matrices,
    }


def _tally(
    embeddings: np.ndarray,
    roles: np.ndarray,
    views: np.ndarray,
    people: np.ndarray,
    absent_are_errors: bool,
) -> Tallies:
    """Match every probe in every gallery view."""
    groups = defaultdict(list)
    for place, (role, view) in enumerate(zip(roles, views, strict=True)):
        if role is not None:
            groups[role, view].append(place)
    galleries = {view: groups.pop((role, view)) for role, view in list(groups) if role == GALLERY}
    reference = Reference(embeddings, np.concatenate(list(galleries.values())))
    owners = [people[gallery] for gallery in galleries.values()]
    edges = np.cumsum([len(each) for each in owners])[:-1]
    bins_a_unit = np.float32((BINS - 1) / _farthest(embeddings))

    def match(block: np.ndarray) -> Tallies:
        tallies: Tallies = defaultdict(_Tally)
        to_views = np.split(reference.distances(embeddings[block]), edges, axis=1)
        first = 0
        for (name, view), members in groupby(block, lambda place: (roles[place], views[place])):
            own = np.array(list(members))
            for gallery_view, gallery, to_view in zip(galleries, owners, to_views, strict=True):
                apart, same = to_view[first : first + len(own)], people[own, None] == gallery
                found, tally = scores.retrieve(apart, same), tallies[name, view == gallery_view]
                counted = (found.ranks > 0) | absent_are_errors
                tally.cells[view, gallery_view].append(
                    (own[counted], found.ranks[counted], found.precisions[counted])
                )
                bins = np.minimum(apart * bins_a_unit, BINS - 1).astype(np.intp)
                tally.genuine += np.bincount(bins[same], minlength=BINS)
                tally.pairs += np.bincount(bins.ravel(), minlength=BINS)
            first += len(own)
        return tallies

    probes = np.array([place for group in groups.values() for place in group], int)
    threads = capped_threads()
    blocks = np.array_split(probes, threads * (len(probes) // (threads * PROBES_AT_ONCE) + 1))
    total: Tallies = defaultdict(_Tally)
    # A block for each core, since BLAS would share out only the products.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        for tallies in pool.map(match, blocks):
            for key, tally in tallies.items():
                total[key].add(tally)
    return total


def by_probe_view(matrix: dict[str, Any]) -> dict[str, float]:
    """For each probe view, the mean rank-1 over the other gallery views."""
    rows = {
        view: [
            value
            for other, value in zip(matrix["views"], row, strict=True)
            if other != view and value is not None
        ]
        for view, row in zip(matrix["views"], matrix["rank1"], strict=True)
    }
    return {view: float(np.mean(values)) for view, values in rows.items() if values}


def _views_are_common(views: np.ndarray, people: np.ndarray) -> bool:
    """Whether the gallery of a typical view holds most people, so that scoring it alone is fair."""
    sizes = [len(set(people[views == view])) for view in set(views)]
    return bool(sizes) and min(sizes) > 1 and float(np.median(sizes)) >= 0.6 * len(set(people))


def _farthest(embeddings: np.ndarray) -> float:
    """A generous guess at the largest distance, for the range of the histograms."""
    sample = embeddings[:: max(1, len(embeddings) // 128)]
    return max(1.5 * float(Reference(sample).distances(sample).max()), 1e-12)


def _row(cells: dict[Cell, list[np.ndarray]], tally: _Tally, people: np.ndarray) -> dict[str, Any]:
    probes, ranks, precisions = map(np.concatenate, zip(*cells.values(), strict=True))
    weights = np.concatenate(
        [np.full(len(own), 1 / len(own) / len(cells)) for own, _, _ in cells.values()]
    )
    at_rank = np.bincount(np.minimum(ranks, CMC_RANKS + 1), weights, CMC_RANKS + 2)[1:-1]
    cmc = np.round(100 * at_rank.cumsum(), 8).tolist()
    count = len(set(probes))
    return {
        "count": count,
        "rank1": cmc[0],
        "rank1_interval": scores.clustered_interval(ranks == 1, weights, people[probes], count),
        "rank5": cmc[4],
        "map": round(100 * float(weights @ precisions), 8),
        "eer": scores.equal_error_rate(tally.genuine, tally.pairs - tally.genuine),
        "cmc": cmc,
    }
