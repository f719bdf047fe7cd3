"""The paper's background subtraction. It needs a still camera, and gives no joints."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.video.reading import Frame, read_video
from gaitzoo.video.sightings import MAX_TRACK, Sighting, Track, overlap, sighting

SAMPLES = 24  # frames, at least, whose median is the background
MIN_HEIGHT = 0.12  # of the frame's
MIN_DIFFERENCE = 14  # grey levels
MAX_MISSES = 3


def median_background(path: Path) -> np.ndarray:
    """What each pixel shows most of the time, from frames spread over the whole video."""
    kept: list[np.ndarray] = []
    every = 1
    for frame in read_video(path):
        if frame.number % every == 0 and (not kept or frame.pixels.shape == kept[0].shape):
            kept.append(frame.pixels)
        if len(kept) == 2 * SAMPLES:
            kept, every = kept[::2], 2 * every
    return np.sort(np.stack(kept), axis=0, kind="stable")[len(kept) // 2]


def subtraction_tracks(frames: Iterator[Frame], background: np.ndarray) -> Iterator[Track]:
    """Each stretch for which one upright shape was followed alone, as it ends."""
    tracks: list[Track] = []
    for frame in frames:
        if frame.pixels.shape != background.shape:
            raise UnusableWalkError("its frames and the background differ in size; film both alike")
        found = _shapes(frame, background)
        meets = np.array(
            [[overlap(track[-1].box, each.box) > 0.3 for each in found] for track in tracks], bool
        ).reshape(len(tracks), len(found))
        going_on = []
        for column, each in enumerate(found):
            rows = np.flatnonzero(meets[:, column])
            alone = len(rows) == 1 and meets[rows[0]].sum() == 1
            if alone:
                last = tracks[rows[0]][-1]
                moved = (each.box - last.box)[::2].mean() / each.height
                each.heading = 2 * moved / (each.time - last.time)
                each.crowded = last.crowded
                tracks[rows[0]].append(each)
            else:  # shapes have joined or parted, and a joined one is two people until it parts
                each.crowded = sum(len(tracks[row]) > MAX_MISSES for row in rows) > 1
            each.whole &= not each.crowded
            going_on.append(tracks[rows[0]] if alone else [each])
        for track, met in zip(tracks, meets, strict=True):
            if track[-1].number == frame.number:
                continue
            if not met.any() and frame.number - track[-1].number <= MAX_MISSES:
                going_on.append(track)
            else:
                yield track
        tracks = going_on
        for track in tracks:
            if len(track) > MAX_TRACK:
                yield track[:-1]
                del track[:-1]
    yield from tracks


def _shapes(frame: Frame, background: np.ndarray) -> list[Sighting]:
    # The camera's exposure follows the walker, which shifts the whole picture's level.
    drift = np.median(frame.pixels[::8, ::8].astype(np.int16) - background[::8, ::8], axis=(0, 1))
    expected = cv2.add(background, (*drift.tolist(), 0))
    red, green, blue = cv2.split(cv2.GaussianBlur(cv2.absdiff(frame.pixels, expected), (3, 3), 0))
    difference = cv2.max(cv2.max(red, green), blue)
    otsu, _ = cv2.threshold(difference, 0, 255, cv2.THRESH_OTSU)
    level = max(0.85 * otsu, 4 * float(np.median(difference[::4, ::4])), MIN_DIFFERENCE)
    mask = cv2.threshold(difference, level, 255, cv2.THRESH_BINARY)[1]
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    rows = len(mask)
    # Clothes of the background's colour break a body into pieces, one above the other.
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((rows // 20 * 2 + 1, 3), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    found = []
    for label in np.flatnonzero(stats[1:, cv2.CC_STAT_HEIGHT] >= MIN_HEIGHT * rows) + 1:
        left, top, width, height, _ = stats[label]
        window = np.s_[top : top + height, left : left + width]
        own = np.where(labels[window] == label, mask[window], 0)
        own = cv2.morphologyEx(own, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        to_frame = np.array([[1, 0, left], [0, 1, top]], float)
        if each := sighting(frame, frame.pixels[window], own, to_frame):
            each.whole &= bool(0.1 * height < width < 0.9 * height)
            found.append(each)
    return found
