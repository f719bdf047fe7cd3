"""Input recipes: how a walk becomes a model's input."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks import alignment, cycles, energy, files
from gaitzoo.walks.keypoint_files import read_detections
from gaitzoo.walks.skeleton import clean_skeleton
from gaitzoo.walks.walk import Kind, Walk

_NEEDS = {
    "gei": "silhouettes or a GEI",
    "phases": "silhouettes",
    "both": "silhouettes and keypoints",
}
_REMEDIES: dict[Kind, str] = {
    "silhouettes": "use stride",
    "gei": "use a GEI model such as vgg16_mlp",
    "keypoints": "use regional_transformer",
}


@dataclass(frozen=True)
class Samples:
    """What a recipe made of one walk: images, or the frames of one sequence, along axis 0."""

    items: np.ndarray
    frames: int  # that went into the items
    digest: str  # of the walk's content, the same for identical copies
    dropped: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)
    keypoints: np.ndarray | None = None  # beside silhouettes, for a recipe of both


class InputRecipe(BaseModel):
    """Images are uint8 from 0 to 255; keypoints are float32."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["gei", "phases", "silhouettes", "keypoints", "both"]
    height: int = Field(default=64, ge=8, le=512)
    width: int = Field(default=44, ge=8, le=512)
    channels: int = Field(default=1, ge=1, le=16)  # stages of a step; a GEI is repeated
    per: Literal["walk", "cycle"] = "walk"
    upright: bool = False
    window: int = Field(default=300, ge=3)  # a longer sequence is averaged over windows
    clip: int | None = Field(default=None, ge=1)  # use only this many frames from the middle

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("silhouettes", "keypoints", "both")

    @property
    def item_shape(self) -> tuple[int, ...]:
        return (14, 2) if self.kind == "keypoints" else (self.height, self.width, self.channels)

    @property
    def dtype(self) -> type[np.generic]:
        return np.float32 if self.kind == "keypoints" else np.uint8

    def but(self, **changes: object) -> "InputRecipe":
        return self.model_copy(update=changes)

    def source_kind(self, walk: Walk) -> Kind | None:
        """Which of the walk's sources this recipe reads, if it has one that will do."""
        usable: list[Kind] = ["keypoints"] if self.kind == "keypoints" else ["silhouettes"]
        if self.kind == "gei" and self.clip is None:
            usable.append("gei")
        if self.kind == "both" and "keypoints" not in walk.sources:
            usable = []
        usable.append("video")
        return next((kind for kind in usable if kind in walk.sources), None)

    def samples(self, walk: Walk) -> Samples:
        """A video has to be cut into passes first."""
        kind = self.source_kind(walk)
        if kind is None:
            raise UnusableWalkError(self.mismatch(walk))
        if self.kind == "both":
            joints = self.but(kind="keypoints").samples(walk).items
            return replace(self.but(kind="silhouettes").samples(walk), keypoints=joints)
        source = walk.sources[kind]
        if kind == "keypoints":
            numbers, found, unreadable = read_detections(source)
            skeleton = self._clipped(clean_skeleton(numbers, found))
            return Samples(skeleton, len(skeleton), _digest([found]), unreadable=unreadable)
        size = max(self.height, self.width)
        if kind == "gei":
            gei = files.read_gei(source)
            return Samples(
                self._fit(alignment.align_gei(gei, size)[None, ..., None]), 1, _digest([gei])
            )
        raw, unreadable = files.read_frames(source)
        aligned = alignment.align(raw, size)
        frames = self._clipped(aligned.frames)
        if self.upright:
            frames = alignment.upright(frames)
        return Samples(
            self._fit(self._images(frames)), len(frames), _digest(raw), aligned.dropped, unreadable
        )

    def _images(self, frames: np.ndarray) -> np.ndarray:
        if self.kind == "silhouettes":
            return frames[..., None]
        spans = cycles.split_cycles(frames) if self.per == "cycle" else [frames]
        if self.kind == "gei":
            return np.stack([energy.gei(span)[..., None] for span in spans])
        return np.stack([energy.phase_images(span, self.channels) for span in spans])

    def _clipped(self, frames: np.ndarray) -> np.ndarray:
        start = max(len(frames) - (self.clip or len(frames)), 0) // 2
        return frames[start:][: self.clip]

    def _fit(self, squares: np.ndarray) -> np.ndarray:
        """Crop (n, size, size, c) at the sides, and repeat grey where colour is wanted."""
        size = squares.shape[1]
        if size != self.height:
            resized = [cv2.resize(square, (size, self.height)) for square in squares]
            squares = np.stack(resized).reshape(len(squares), self.height, size, -1)
        left = (size - self.width) // 2
        cropped = squares[:, :, left : left + self.width]
        return np.broadcast_to(cropped, (len(squares), *self.item_shape)).copy()

    def mismatch(self, walk: Walk) -> str:
        """Why a walk has no source that this recipe reads."""
        has = " and ".join("a GEI" if kind == "gei" else kind for kind in walk.sources)
        needs = _NEEDS.get(self.kind, self.kind)
        remedy = next(text for kind, text in _REMEDIES.items() if kind in walk.sources)
        return f"this model needs {needs}, and the walk has only {has}; {remedy}"


def _digest(arrays: Iterable[np.ndarray]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:20]
