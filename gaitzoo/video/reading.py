"""Streaming a video's frames: upright, in RGB, and no larger or more frequent than is useful."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from gaitzoo.support.cores import prefetched, thread_count
from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.progress import log
from gaitzoo.walks.files import MAX_IMAGE_PIXELS

MAX_HOURS = 2
MAX_RATE = 30  # frames a second; a faster video is thinned
WORKING_SIDE = 1280
# A playlist with a video's ending would otherwise have FFmpeg open other files and addresses.
_SAFE = {"format_whitelist": "mov,avi,matroska", "protocol_whitelist": "none"}
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True)
class Frame:
    number: int  # among the frames that are kept
    time: float  # seconds from the first
    pixels: np.ndarray
    scale: float  # the video's own pixels in one of these


def read_video(path: Path) -> Iterator[Frame]:
    """The frames in order. Where a file is cut short or damaged, those that can be decoded."""
    return prefetched(_frames(path))


def _frames(path: Path) -> Iterator[Frame]:
    count = 0
    try:
        with path.open("rb") as file, av.open(file, "r", container_options=_SAFE) as container:
            if not container.streams.video:
                raise UnusableWalkError("it has no picture; give a video")
            stream = container.streams.video[0]
            if (decoder := stream.codec_context) is None:
                raise UnusableWalkError("its codec is unknown; convert it to H.264")
            _check_limits(decoder, (container.duration or 0) / av.time_base)
            decoder.thread_type, decoder.thread_count = "AUTO", thread_count()
            reformatter = VideoReformatter()
            for time, picture in _thinned(_decoded(container, stream, path), stream):
                _check_limits(picture, time)
                yield Frame(count, time, *_upright(picture, stream, reformatter))
                count += 1
    except (av.FFmpegError, OSError) as error:
        raise UnusableWalkError(
            f"it is not a readable MP4, MOV, AVI, WebM or MKV video ({error.strerror}); "
            "if it was cut short, copy it again"
        ) from error
    if not count:
        raise UnusableWalkError("none of its frames can be decoded; copy or convert it again")


def _check_limits(picture: Any, seconds: float) -> None:
    if picture.width * picture.height > MAX_IMAGE_PIXELS:
        raise UnusableWalkError(
            f"its frames are over the limit of {MAX_IMAGE_PIXELS:,} pixels; scale it down"
        )
    if seconds > MAX_HOURS * 3600:
        raise UnusableWalkError(f"it is over the limit of {MAX_HOURS} hours; cut it")


def _decoded(container: Any, stream: Any, path: Path) -> Iterator[av.VideoFrame]:
    damaged = False
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            damaged = True
    if damaged:
        log.warning(f"{path} is damaged or cut short; the frames that can be decoded are used.")


def _thinned(
    pictures: Iterator[av.VideoFrame], stream: Any
) -> Iterator[tuple[float, av.VideoFrame]]:
    step = 1 / float(stream.guessed_rate or stream.average_rate or 25)
    time, kept, before = -step, -1.0, None
    for picture in pictures:
        stamp = picture.time
        # Stamps can be absent, and in an AVI out of order.
        regular = stamp is None or before is None or "avi" in stream.container.format.name
        time += step if regular or stamp <= before else stamp - before  # type: ignore[operator]
        before = stamp
        if time - kept >= 0.9 / MAX_RATE:
            kept = time
            yield time, picture


def _upright(
    picture: av.VideoFrame, stream: Any, reformatter: VideoReformatter
) -> tuple[np.ndarray, float]:
    width = picture.width * float(stream.sample_aspect_ratio or 1)
    scale = max(max(width, picture.height) / WORKING_SIDE, 1)
    size = [max(round(side / scale), 2) for side in (width, picture.height)]
    pixels = reformatter.reformat(
        picture, size[0], size[1], "rgb24", interpolation="AREA" if scale > 2 else "FAST_BILINEAR"
    ).to_ndarray()
    turn = _TURNS.get(round(picture.rotation / 90) * 90 % 360)
    return (pixels if turn is None else cv2.rotate(pixels, turn)), scale
