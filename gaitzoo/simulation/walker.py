"""One simulated walk, which can be seen as silhouettes, keypoints or colour frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from gaitzoo.simulation import damage, motion, people
from gaitzoo.simulation.camera import SUBPIXEL_BITS, Camera, fill, fixed_point
from gaitzoo.simulation.figure import Figure, dress

PICTURE = (320, 240)
PACES = {"nm": 1.0, "bg": 1.0, "cl": 1.0, "fs": 0.75, "fq": 1.25}
PEOPLE_PER_SITE = 24
_PERSON, _SITE, _TAKE, _CAMERA, _MASKS, _JOINTS, _SCENE, _CLOTHES = range(
    8
)  # streams of random numbers


@dataclass(frozen=True)
class Site:
    """Where people are recorded. Those at one site share its cameras and its segmenter."""

    distance: float
    elevation: float
    walker_pixels: float
    aspect: float
    segmenter: damage.Segmenter
    joint_error: float


@lru_cache(maxsize=8)
def _site(seed: int, index: int) -> Site:
    rng = np.random.default_rng([seed, _SITE, index])
    near = rng.random() < 0.45  # a wide lens, high on a wall
    return Site(
        distance=rng.uniform(2.9, 5.5) if near else rng.uniform(5.5, 14),
        elevation=rng.uniform(8, 32) if near else rng.uniform(0, 11),
        walker_pixels=rng.uniform(58, 105),
        aspect=rng.uniform(0.93, 1.1),
        segmenter=damage.draw_segmenter(rng),
        joint_error=rng.uniform(0.002, 0.012),
    )


@lru_cache(maxsize=8)
def _person(seed: int, index: int) -> people.Person:
    return people.draw_person(np.random.default_rng([seed, _PERSON, index]))


@dataclass(frozen=True)
class SimulatedWalk:
    """A walk that these numbers fix entirely. Views of one `take` are simultaneous."""

    seed: int
    person: int
    take: int
    condition: str
    view: int
    frames: int = 60
    fps: float | None = 25.0  # None spreads the frames evenly over the phases of three cycles
    damaged: bool = True

    @property
    def site(self) -> int:
        return self.person // PEOPLE_PER_SITE

    def silhouettes(self) -> np.ndarray:
        """Masks in a window that follows the walker: (frames, height, width) uint8."""
        return _Shot(self).masks()[0]

    def full_silhouettes(self) -> np.ndarray:
        """The same masks in the camera's whole picture."""
        masks, corners = _Shot(self).masks()
        moves = corners + np.array(PICTURE) // 2
        shifts = [np.array([[1, 0, x], [0, 1, y]], float) for x, y in moves]
        return np.stack([cv2.warpAffine(m, s, PICTURE) for m, s in zip(masks, shifts, strict=True)])

    def keypoints(self) -> np.ndarray:
        """OpenPose's 18 joints in the whole picture: (frames, 18, 3) of x, y and confidence."""
        return _Shot(self).keypoints()

    def video(self) -> Iterator[np.ndarray]:
        """BGR frames of the whole picture."""
        return _Shot(self).video()


class _Shot:
    """The state behind one walk's pictures."""

    def __init__(self, walk: SimulatedWalk) -> None:
        self.walk = walk
        self.site = site = _site(walk.seed, walk.site)
        rng = np.random.default_rng([walk.seed, _TAKE, walk.person, walk.take])
        person = _person(walk.seed, walk.person)
        if walk.condition == "cl":
            person = people.in_other_clothes(person, rng)
        self.bag = people.draw_bag(rng) if walk.condition == "bg" else None
        self.person = person = people.on_this_walk(person, rng, PACES[walk.condition])
        step = 3 / walk.frames if walk.fps is None else person.gait.cadence / walk.fps
        cycles = step * (np.arange(walk.frames) - (walk.frames - 1) / 2)
        self.pose = motion.pose_at(person, cycles + rng.random(), self.bag)
        travelled = cycles / person.gait.cadence * motion.speed(person)
        # A long walk is slowed to stay in the picture, as on a moving walkway.
        room = min(0.4 * site.distance, 1.7 * 0.33 * PICTURE[0] / site.walker_pixels)
        self.travelled = travelled * min(1, room / max(travelled[-1], 1e-6)) + rng.normal(
            0, 0.06 * room
        )
        rng = self._rng(_CAMERA)
        self.camera = Camera(
            view=walk.view + rng.normal(0, 2),
            distance=site.distance * rng.uniform(0.85, 1.4),
            elevation=site.elevation * rng.uniform(0.55, 1.3) + rng.normal(0, 2),
            roll=rng.normal(0, 1.2),
            walker_pixels=site.walker_pixels * rng.uniform(0.7, 1.15),
            aspect=site.aspect * rng.normal(1, 0.025),
        )

    def _rng(self, stream: int) -> np.random.Generator:
        walk = self.walk
        return np.random.default_rng([walk.seed, stream, walk.person, walk.take, walk.view])

    @cached_property
    def figure(self) -> Figure:
        return dress(self.person, self.pose, self.bag)

    def masks(self) -> tuple[np.ndarray, np.ndarray]:
        masks, corners = fill(self.camera.outlines(self.figure, self.travelled)[0])
        if (walk := self.walk).damaged:
            outfit = walk.take + 1 if walk.condition == "cl" else 0
            clothes = np.random.default_rng([walk.seed, _CLOTHES, walk.person, outfit])
            masks = damage.damage_masks(masks, self.site.segmenter, self._rng(_MASKS), clothes)
        return masks, corners

    def keypoints(self) -> np.ndarray:
        pixels, depth = self.camera.project(
            motion.keypoints(self.person, self.pose), self.travelled
        )
        error = self.site.joint_error if self.walk.damaged else 0.0
        return damage.damage_keypoints(
            pixels + np.array(PICTURE) // 2, depth, error, self._rng(_JOINTS)
        )

    def video(self) -> Iterator[np.ndarray]:
        rng = np.random.default_rng([self.walk.seed, _SCENE, self.walk.site, self.walk.view])
        patches = rng.uniform(110, 200, 3) + rng.normal(0, 14, (6, 8, 1))
        background = cv2.resize(patches.clip(0, 255).astype(np.uint8), PICTURE)
        outlines, depths = self.camera.outlines(self.figure, self.travelled)
        colours = self.person.outfit.colours[self.figure.materials].tolist()
        for parts, depth in zip(
            fixed_point(outlines + np.array(PICTURE) // 2), depths, strict=True
        ):
            frame = background.copy()
            for part in np.argsort(-depth):
                cv2.fillConvexPoly(frame, parts[part], colours[part], cv2.LINE_AA, SUBPIXEL_BITS)
            yield frame
