"""A copy of a video that shows what was seen in it."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gaitzoo.video.reading import read_video
from gaitzoo.video.sightings import Sighting
from gaitzoo.video.walkers import Walker
from gaitzoo.walks.joints import BONES, from_order

MIN_SIDE = 480
COLOURS = [(0, 200, 120), (255, 140, 0), (70, 140, 255), (230, 70, 200)]
_TICK = Fraction(1, 1000)


def write_overlay(video: Path, walkers: Sequence[Walker], out: Path) -> None:
    """Draw each pass's outline, skeleton and label in its walker's colour."""
    seen = defaultdict(list)
    for place, walker in enumerate(walkers):
        for number, own in enumerate(walker.passes, 1):
            label = f"walker {place + 1}, pass {number}"
            for each in own.sightings:
                seen[each.number].append((each, label, COLOURS[place % len(COLOURS)]))
    with out.open("wb") as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast"})
        encoder = stream.codec_context
        encoder.time_base = _TICK
        for frame in read_video(video):
            if not frame.number:
                zoom = max(MIN_SIDE / max(frame.pixels.shape), 1)
                encoder.height, encoder.width = (
                    2 * round(zoom * side / 2) for side in frame.pixels.shape[:2]
                )
            pixels = cv2.resize(frame.pixels, (encoder.width, encoder.height))
            for each, label, colour in seen[frame.number]:
                _draw(pixels, each, zoom, label, colour)
            picture = av.VideoFrame.from_ndarray(pixels.astype(np.uint8, copy=False), "rgb24")
            picture.pts, picture.time_base = round(frame.time / _TICK), _TICK
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def _draw(
    pixels: np.ndarray, seen: Sighting, zoom: float, label: str, colour: tuple[int, int, int]
) -> None:
    def placed(points: np.ndarray) -> np.ndarray:
        return np.rint((points + 0.5) * zoom - 0.5).astype(np.int32)

    cv2.polylines(pixels, [placed(seen.outline)], True, colour, 2, cv2.LINE_AA)
    if seen.joints is not None:
        joints = placed(from_order(seen.joints[None], "BlazePose")[0, :, :2])
        cv2.polylines(pixels, list(joints[np.array(BONES)]), False, (255,) * 3, 1, cv2.LINE_AA)
    left, top = placed(seen.box[:2]).tolist()
    corner = (min(left, pixels.shape[1] - 140), max(top - 6, 14))
    cv2.putText(pixels, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)
