"""From raw masks to aligned silhouettes.

Clean frames come out as the field aligns them: cropped to the body's rows, resized bicubically,
and centred on the column where the cumulative intensity passes half. Before that, masks are
made white on black, specks are removed, and frames that show part of a body are dropped.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.support.errors import UnusableWalkError

MIN_BODY_PIXELS = 40
KEPT_SIZE = 128  # of silhouettes that are kept for any model: the largest input in the zoo


@dataclass(frozen=True)
class Body:
    """The rows of one frame that hold its walker, with all else blacked out."""

    pixels: np.ndarray
    touches_side: bool
    box: tuple[int, int, int, int]  # left, top, width and height in the frame


@dataclass(frozen=True)
class Aligned:
    """A walk's usable frames, (frames, size, size) uint8, and the count of others by cause."""

    frames: np.ndarray
    dropped: Counter[str]


def align(frames: Sequence[np.ndarray] | np.ndarray, size: int = 64) -> Aligned:
    """Align a walk's uint8 masks, which may differ in size."""
    inverted = is_inverted(frames)
    found = (find_body(frame, inverted) for frame in frames)
    bodies = [body for body in found if body is not None]
    if not bodies:
        raise UnusableWalkError(
            f"every frame is blank (under {MIN_BODY_PIXELS} foreground pixels); "
            "give masks that show a walker"
        )
    aligned = np.stack([centre(body.pixels, size) for body in bodies])
    whole = whole_bodies(bodies, aligned)
    dropped = Counter(blank=len(frames) - len(bodies), partial=int((~whole).sum()))
    return Aligned(aligned[whole], +dropped)


def align_gei(gei: np.ndarray, size: int) -> np.ndarray:
    """Bring a GEI from another tool to the framing and size of ours."""
    if is_inverted([gei]):
        gei = 255 - gei
    body = (gei > gei.max() * 0.1).view(np.uint8)
    if body.sum() < MIN_BODY_PIXELS:
        raise UnusableWalkError("the GEI is blank; give an image that shows a walker")
    _, top, _, height = cv2.boundingRect(body)
    return centre(gei[top : top + height], size)


def is_inverted(frames: Sequence[np.ndarray] | np.ndarray) -> bool:
    """Whether the walker is dark on a light ground, judged by the sides of some frames."""
    sample = frames[:: max(1, len(frames) // 7)]
    light = [np.mean(frame[:, [0, -1]] > frame.max() // 2) for frame in sample]
    return bool(light) and sorted(light)[len(light) // 2] > 0.6


def find_body(frame: np.ndarray, inverted: bool = False) -> Body | None:
    """Crop one frame to its walker, without specks. None if the frame is blank."""
    peak = int(frame.max())
    if inverted:
        frame = peak - frame
    mask = (frame > peak // 2).view(np.uint8)
    left, top, width, height = cv2.boundingRect(mask)
    window = np.s_[top : top + height, left : left + width]
    if width * height < MIN_BODY_PIXELS or cv2.countNonZero(mask[window]) < MIN_BODY_PIXELS:
        return None
    # Counting outlines is several times cheaper than labelling, and most frames have one piece.
    outlines, _ = cv2.findContours(mask[window], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) > 1:
        x0, y0, x1, y1 = _body_box(mask[window])
        left, top, width, height = left + x0, top + y0, x1 - x0, y1 - y0
        window = np.s_[top : top + height, left : left + width]
        if cv2.countNonZero(mask[window]) < MIN_BODY_PIXELS:
            return None
    # Soft edges are kept; the faint ringing of a JPEG is not.
    pixels = cv2.threshold(frame[window], peak // 8, 255, cv2.THRESH_TOZERO)[1]
    if peak != 255:
        pixels = cv2.convertScaleAbs(pixels, alpha=255 / peak)
    # The rows keep their full width: the reference's resize samples on the whole frame's grid.
    right = frame.shape[1] - left - width
    rows = cv2.copyMakeBorder(pixels, 0, 0, left, right, cv2.BORDER_CONSTANT, value=0)
    return Body(rows, left == 0 or right == 0, (left, top, width, height))


def _body_box(mask: np.ndarray) -> tuple[int, int, int, int]:
    """The box around the largest piece and the pieces that could be its head, hands or feet."""
    stats = cv2.connectedComponentsWithStats(mask, connectivity=8)[2][1:]
    pieces = stats[np.argsort(-stats[:, cv2.CC_STAT_AREA])[:32]].tolist()
    area = sum(piece[cv2.CC_STAT_AREA] for piece in pieces[:5])
    unit = area**0.5  # a walker is about 2.4 of these tall
    x0, y0, width, height, _ = pieces.pop(0)
    x1, y1, middle = x0 + width, y0 + height, x0 + width / 2

    def belongs(x: int, y: int, width: int, height: int, pixels: int) -> bool:
        aside = abs(x + width / 2 - middle)
        gap = max(y - y1, y0 - y - height)
        if y + height / 2 < y0:  # only a head or a trunk can be above the rest
            return pixels >= 0.02 * area and aside <= 0.4 * unit and gap <= 0.55 * unit
        near = max(x - x1, x0 - x - width) <= 0.35 * unit and gap <= 0.55 * unit
        return pixels >= max(4, 0.008 * area) and aside <= 0.9 * unit and near

    while joining := [piece for piece in pieces if belongs(*piece)]:
        pieces = [piece for piece in pieces if piece not in joining]
        for x, y, width, height, _ in joining:
            x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x + width), max(y1, y + height)
    return x0, y0, x1, y1


def centre(pixels: np.ndarray, size: int) -> np.ndarray:
    """Resize a crop to height `size` and centre it in a square."""
    height, width = pixels.shape
    new_width = min(max(1, int(size * (width / height))), 256 * size)
    resized = cv2.resize(pixels, (new_width, size), interpolation=cv2.INTER_CUBIC)
    mass = cv2.reduce(resized, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0].cumsum()
    start = int(mass.searchsorted(mass[-1] // 2, side="right")) - size // 2
    shown = resized[:, max(start, 0) : start + size]
    square = np.zeros((size, size), np.uint8)
    offset = max(-start, 0)
    square[:, offset : offset + shown.shape[1]] = shown
    return square


def whole_bodies(bodies: Sequence[Body], aligned: np.ndarray) -> np.ndarray:
    """Mark the frames that show the whole walker, by comparing each with the rest of its walk."""
    count, size, _ = aligned.shape
    fill = aligned.reshape(count, -1).sum(axis=1, dtype=np.uint32) / (255 * size * size)
    heights = np.array([body.pixels.shape[0] for body in bodies])
    around = np.clip(np.arange(count)[:, None] + np.arange(-4, 5), 0, count - 1)
    height_ratio = heights / np.sort(heights[around], axis=1)[:, 4]
    usual = np.sort(fill)[(count - 1) // 2]
    cut_off = np.array([body.touches_side for body in bodies])
    if cut_off.mean() > 0.7:  # the frames are tight crops
        cut_off[:] = False
    whole = ~cut_off & (np.abs(height_ratio - 1) < 0.1) & (fill < 1.4 * usual) & (fill > usual / 2)
    return whole if whole.any() else np.ones(count, bool)


def upright(frames: np.ndarray) -> np.ndarray:
    """Shear away the lean that perspective gives a walker near the edge of a wide picture.

    The lean is fitted as a straight line over time, so the sway of each step is kept.
    """
    count, size, _ = frames.shape
    moments = [cv2.moments(frame) for frame in frames]
    lean = np.array([moment["mu11"] / max(moment["mu02"], 1.0) for moment in moments])
    time = np.linspace(-1, 1, count)
    slope = time @ lean / (time @ time) if count >= 8 else 0.0
    result = np.empty_like(frames)
    for index, (moment, shear) in enumerate(zip(moments, lean.mean() + slope * time, strict=True)):
        mass = max(moment["m00"], 1.0)
        shift = moment["m10"] / mass - shear * moment["m01"] / mass - (size - 1) / 2
        cv2.warpAffine(
            frames[index],
            np.array([[1, shear, shift], [0, 1, 0]]),
            (size, size),
            dst=result[index],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
    return result
