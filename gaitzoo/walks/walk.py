"""The record of one walk: who it is, and where its silhouettes, GEI and keypoints are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

Kind = Literal["silhouettes", "gei", "keypoints", "video"]
Source = Path | np.ndarray | Callable[[], np.ndarray]


@dataclass(frozen=True, eq=False)
class Walk:
    """One pass of one person before one camera.

    Walks of one subject with the same `take` were filmed at the same moment. `number` counts
    the takes of a condition. `site` groups people who were recorded alike.
    """

    name: str
    sources: dict[Kind, Source] = field(repr=False)
    subject: str = ""
    take: str = ""
    condition: str | None = None
    view: str | None = None
    number: int | None = None
    site: int = 0
    generated_from: str | None = None  # the name of the walk that a GAN turned into this one
