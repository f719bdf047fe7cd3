"""Following people through a video with BlazePose, which does not mind a moving camera."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from gaitzoo.video.blazepose import MARGIN, SIDE, BlazePose, Region
from gaitzoo.video.reading import Frame
from gaitzoo.video.sightings import MAX_TRACK, Sighting, Track, overlap, sighting

MAX_PEOPLE = 4  # at once
SEARCH_EVERY = 0.5  # seconds; what a search misses is made up by following backwards
REMEMBERED = 40  # frames
MAX_MISSES = 8  # frames in a row, for somebody who was in full view
MOTION_SIDE = 160
_HIPS, _ANKLES, _HEELS, _TOES = [23, 24], [27, 28], [29, 30], [31, 32]


@dataclass
class _Person:
    track: Track
    region: Region
    misses: int = 0


def pose_tracks(frames: Iterator[Frame], model: BlazePose) -> Iterator[Track]:
    """Each stretch for which one person was followed, as it ends."""
    people: list[_Person] = []
    recent: deque[tuple[Frame, list[Sighting]]] = deque(maxlen=REMEMBERED)
    searched, searches = -SEARCH_EVERY, 0
    for frame in frames:
        seen: list[Sighting] = []
        for person in people:
            _advance(model, person, frame, seen)
        if frame.time - searched >= SEARCH_EVERY * (1 if people else 0.5):
            searched = frame.time
            earlier = recent[max(len(recent) - 2, 0)][0] if recent else frame
            regions = [*model.detect(frame.pixels), *_moving(earlier, frame, seen)]
            if not regions and not people and searches % 8 == 1:  # somebody still, with no face
                rows, columns, _ = frame.pixels.shape
                regions = [Region(columns / 2, rows / 2, 1.1 * rows)]
            searches += 1
            for region in regions:
                if len(people) < MAX_PEOPLE and (found := _start(model, frame, region, seen)):
                    _follow_back(model, found, recent)
                    people.append(found)
        recent.append((frame, seen))
        for person in people:
            if person.misses > MAX_MISSES:
                yield person.track
            elif len(person.track) > MAX_TRACK:
                yield person.track[:-1]
                del person.track[:-1]
        people = [person for person in people if person.misses <= MAX_MISSES]
    yield from (person.track for person in people)


def _advance(model: BlazePose, person: _Person, frame: Frame, seen: list[Sighting]) -> bool:
    """Look for a person in one more frame, in which others have been `seen`."""
    pose = model.pose(frame.pixels, person.region)
    found = pose and sighting(frame, pose.crop, pose.mask, pose.region.to_frame(SIDE))
    if not (pose and found):
        _coast(person)
        return False
    joints = found.joints = pose.joints
    if any(_same_person(found, other) for other in seen):
        person.misses = MAX_MISSES + 1
        return False
    found.heading = float((joints[_TOES, 0] - joints[_HEELS, 0]).mean() / (0.1 * found.height))
    found.whole &= _stands_in_view(joints, found.box)
    seen.append(found)
    for first, second in combinations(seen, 2):
        if overlap(first.box, second.box) > 0.25:  # the smaller is behind, or both are spoilt
            first.whole &= first.height > 1.5 * second.height
            second.whole &= second.height > 1.5 * first.height
    person.track.append(found)
    # The region's size follows slowly: its jitter would show in the mask.
    side = person.region.side + 0.4 * (pose.next_region.side - person.region.side)
    person.region, person.misses = replace(pose.next_region, side=side), 0
    return True


def _coast(person: _Person) -> None:
    """Carry the region on at the person's speed, unless they were leaving the picture."""
    last = person.track[-5:]
    person.misses += 1 if last and last[-1].whole else MAX_MISSES // 2 + 1
    if len(last) > 1:
        moved = (last[-1].box - last[0].box)[::2].mean() / abs(last[-1].number - last[0].number)
        person.region = replace(person.region, x=person.region.x + moved)


def _stands_in_view(joints: np.ndarray, box: np.ndarray) -> bool:
    """The model guesses at legs that the picture cuts off; the mask then ends above them."""
    height = box[3] - box[1]
    feet = joints[_ANKLES, 1].max()
    return bool(-0.03 < (box[3] - feet) / height < 0.2 and (joints[0, 1] - box[1]) / height < 0.25)


def _same_person(first: Sighting, second: Sighting) -> bool:
    assert first.joints is not None and second.joints is not None
    apart = first.joints[[0, *_HIPS], :2].mean(axis=0) - second.joints[[0, *_HIPS], :2].mean(axis=0)
    return bool(np.linalg.norm(apart) < 0.08 * max(first.height, second.height))


def _start(model: BlazePose, frame: Frame, region: Region, seen: list[Sighting]) -> _Person | None:
    for other in seen:
        if other.box[0] <= region.x <= other.box[2] and other.box[1] <= region.y <= other.box[3]:
            return None
    if (rough := model.pose(frame.pixels, region)) is None:
        return None
    person = _Person([], rough.next_region)
    return person if _advance(model, person, frame, seen) else None


def _follow_back(
    model: BlazePose, person: _Person, recent: deque[tuple[Frame, list[Sighting]]]
) -> None:
    past = _Person([], person.region)
    for frame, seen in reversed(recent):
        if not _advance(model, past, frame, seen):
            break
        if len(past.track) >= 3 and not any(each.whole for each in past.track[-3:]):
            break
    person.track[:0] = past.track[::-1]


def _moving(earlier: Frame, frame: Frame, seen: list[Sighting]) -> list[Region]:
    """The tallest thing that moves and is nobody yet. The detector looks for faces, and misses
    people who are small in the picture or have their back to it."""
    if earlier.pixels.shape != frame.pixels.shape:
        return []
    step = max(max(frame.pixels.shape) // (2 * MOTION_SIDE), 1)
    first, second = (
        cv2.blur(np.ascontiguousarray(each.pixels[::step, ::step, 1]), (3, 3))
        for each in (earlier, frame)
    )
    change = cv2.absdiff(first, second)
    moved = (change > max(12, 5 * change.mean())).view(np.uint8)
    for other in seen:
        reach = 0.15 * other.height * np.array([-1, -1, 1, 1])
        left, top, right, bottom = ((other.box + reach) / step).clip(min=0).astype(int)
        moved[top:bottom, left:right] = 0
    joined = cv2.morphologyEx(moved, cv2.MORPH_CLOSE, np.ones((15, 7), np.uint8))
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:, :4].tolist()
    upright = [box for box in boxes if box[3] >= max(box[2], 32 / step)]
    if not upright:
        return []
    left, top, width, height = (step * value for value in max(upright, key=lambda box: box[3]))
    return [Region(left + width / 2, top + height / 2, 1.15 * MARGIN * height)]
