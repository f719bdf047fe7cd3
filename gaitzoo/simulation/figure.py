"""Flesh and clothes on a pose: ellipsoids, joined in pairs by their convex hulls."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gaitzoo.simulation.motion import SIDES, Pose, vector
from gaitzoo.simulation.people import Bag, Person

SKIN, HAIR, TOP, TROUSERS, SHOES, BAG = range(6)
Blob = tuple[np.ndarray, np.ndarray | list[float] | float]  # centres (frames, 3), and radii


@dataclass
class Figure:
    """Ellipsoids with the body's axes, and the pairs of them whose hulls make its parts."""

    centres: list[np.ndarray] = field(default_factory=list)
    radii: list[np.ndarray] = field(default_factory=list)
    parts: list[tuple[int, int]] = field(default_factory=list)
    materials: list[int] = field(default_factory=list)

    def chain(self, material: int, *blobs: Blob) -> None:
        first = len(self.centres)
        for centre, radii in blobs:
            self.centres.append(centre)
            self.radii.append(np.ones(3) * radii)
        pairs = list(pairwise(range(first, len(self.centres)))) or [(first, first)]
        self.parts += pairs
        self.materials += [material] * len(pairs)


def dress(person: Person, pose: Pose, bag: Bag | None = None) -> Figure:
    figure = Figure()
    _add_trunk(figure, person, pose)
    _add_head(figure, person, pose)
    for side in (0, 1):
        _add_limbs(figure, person, pose, side)
    if bag:
        _add_bag(figure, person, pose, bag)
    return figure


def _between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    return start + share * (end - start)


def _add_trunk(figure: Figure, person: Person, pose: Pose) -> None:
    build, outfit = person.build, person.outfit
    girths = np.stack([build.trunk_depths, build.trunk_widths], axis=1)
    girths[1] += outfit.drape * np.maximum((girths[0] + girths[2]) / 2 - girths[1], 0)
    girths += outfit.top * np.array([[0.7], [1], [0.9], [0.6]])
    levels = zip(
        (0.03, 0.34, 0.64, 0.83), build.trunk_offsets, girths, (0.1, 0.08, 0.11, 0.07), strict=True
    )
    rings: list[Blob] = [
        (_between(pose.pelvis, pose.neck, share) + vector(offset, 0, 0), [*girth, height])
        for share, offset, girth, height in levels
    ]
    if outfit.hem > 0.03:  # the hem follows the thighs, and a long one is pushed out by the knees
        share = outfit.hem / build.thigh
        legs = _between(pose.hip, pose.knee, min(share, 1.0)) - [
            0,
            0,
            max(share - 1, 0) * build.thigh,
        ]
        reach = [
            girths[0, 0] * (1 - 0.15 * min(share, 1)) + outfit.flare,
            0.55 * girths[0, 1] + outfit.flare,
        ]
        figure.chain(TOP, *((legs[:, side], [*reach, 0.025]) for side in (0, 1)))
        hem = len(figure.centres)
        figure.parts += [(hem - 2, hem), (hem - 1, hem)]
        figure.materials += [TOP, TOP]
    figure.chain(TOP, *rings)
    shoulder = build.arm_radii[0] + outfit.sleeves
    nape = build.neck_radius + outfit.collar
    figure.chain(
        TOP,
        (pose.shoulder[:, 0], shoulder),
        (pose.neck + vector(-0.005, 0, 0.005 + outfit.collar), [nape + 0.008, nape, 0.045]),
        (pose.shoulder[:, 1], shoulder),
    )
    if outfit.hood:
        figure.chain(
            TOP,
            (pose.neck + vector(-0.07, 0, 0.01), [outfit.hood, 0.06 + outfit.hood, outfit.hood]),
        )


def _add_head(figure: Figure, person: Person, pose: Pose) -> None:
    build = person.build
    depth, width, height = build.head
    down = np.cross(pose.face, [0, -1, 0])
    chin = pose.head + 0.42 * depth * pose.face + 0.58 * height * down
    crown = pose.head - 0.18 * height * down
    skull = np.array([depth, width, 0.82 * height])
    figure.chain(
        SKIN, (pose.neck, build.neck_radius), (pose.head - 0.02 * pose.face, build.neck_radius)
    )
    figure.chain(SKIN, (chin, [0.5 * depth, 0.62 * width, 0.42 * height]), (crown, skull))
    hair: list[Blob] = [(crown - 0.008 * pose.face, skull + build.hair_volume)]
    if build.hair_length:
        fall = 0.35 * build.hair_length + 0.02
        ends = [0.06, width + 1.5 * build.hair_volume[1], 0.05]
        hair.append((pose.head - [fall, 0, build.hair_length], ends))
    figure.chain(HAIR, *hair)
    if build.ponytail:
        knot = crown - (depth + 0.02) * pose.face
        figure.chain(HAIR, (knot, 0.04), (knot - [0.025, 0, build.ponytail], 0.022))
    if person.outfit.cap:
        figure.chain(HAIR, (crown + 1.05 * depth * pose.face, [0.075, 0.07, 0.014]))


def _add_limbs(figure: Figure, person: Person, pose: Pose, side: int) -> None:
    build, outfit = person.build, person.outfit
    knee, ankle, elbow, wrist = (
        joint[:, side] for joint in (pose.knee, pose.ankle, pose.elbow, pose.wrist)
    )
    calf = _between(knee, ankle, 0.32) - [0.012, 0, 0]
    places = (pose.hip[:, side] - [0, 0, 0.04], knee, calf, ankle)
    figure.chain(TROUSERS, *zip(places, build.leg_radii + outfit.trousers, strict=True))
    shoe = outfit.shoes
    figure.chain(
        SHOES,
        (ankle, shoe),
        (pose.toe[:, side], [0.9 * shoe, 1.15 * shoe, 0.7 * shoe]),
        (pose.heel[:, side], shoe),
    )
    sleeves = build.arm_radii + outfit.sleeves * np.array([1, 1, 0.6])
    figure.chain(TOP, *zip((pose.shoulder[:, side], elbow, wrist), sleeves, strict=True))
    if not person.gait.pockets:
        hand = [0.038, 0.024, 0.042]
        figure.chain(SKIN, (wrist, build.arm_radii[2]), (_between(elbow, wrist, 1.38), hand))


def _add_bag(figure: Figure, person: Person, pose: Pose, bag: Bag) -> None:
    build = person.build
    if bag.kind == "back":
        behind = build.trunk_depths[2] + person.outfit.top + 0.7 * bag.size[0]
        centre = _between(pose.pelvis, pose.neck, 0.55) + vector(-behind, 0, bag.drop)
    elif bag.kind == "shoulder":
        beside = SIDES[bag.side] * (build.trunk_widths[0] + bag.size[1])
        centre = pose.pelvis + vector(-0.05 - bag.drop, beside, 0.05 + bag.drop)
    else:
        centre = pose.wrist[:, bag.side] - [0, 0, 0.12 + bag.size[2]]
    half = vector(0, 0, 0.55 * bag.size[2])
    radii = bag.size * [1, 1, 0.45]
    figure.chain(BAG, (centre + half, radii * [0.8, 0.9, 1]), (centre - half, radii))
