"""Reading a walk's images and arrays, and telling which kind of walk a file or folder is."""

import os
import warnings
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.files import StrPath, natural_key
from gaitzoo.walks.alignment import is_inverted
from gaitzoo.walks.pickles import unpickle_array
from gaitzoo.walks.walk import Kind, Source

IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".pbm", ".webp")
ARRAYS = (".npy", ".pkl")
VIDEOS = (".mp4", ".m4v", ".mov", ".avi", ".webm", ".mkv")
MAX_IMAGE_PIXELS = 40_000_000
MAX_WALK_PIXELS = 4_000_000_000
MAX_FRAMES = 20_000

_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "PPM", "WEBP")


def is_litter(name: str) -> bool:
    """Whether an operating system, not the user, put this file or folder there."""
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    """The paths of a folder's files with these endings, in the order of their numbers."""
    with os.scandir(folder) as entries:
        found = [e for e in entries if e.name.lower().endswith(suffixes) and not is_litter(e.name)]
    return [entry.path for entry in sorted(found, key=lambda entry: natural_key(entry.name))]


def is_named_gei(name: str) -> bool:
    return name.lower().rpartition(".")[0].replace("-", "_").split("_")[-1] == "gei"


def frame_files(folder: Path) -> list[str]:
    return [
        path for path in files_in(folder, IMAGES) if not is_named_gei(path.rpartition(os.sep)[2])
    ]


def read_image(path: StrPath) -> np.ndarray:
    """One image as (height, width) uint8. Where parts are transparent, opacity is the mask."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise ValueError(f"over the limit of {MAX_IMAGE_PIXELS:,} pixels")
            if image.has_transparency_data:
                opacity = np.asarray(image.convert("RGBA"))[..., 3]
                if opacity.min() < opacity.max():
                    return np.ascontiguousarray(opacity)
            grey = image.mode in ("L", "I", "I;16", "F")
            return to_uint8(np.asarray(image if grey else image.convert("L")))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnusableWalkError(f"{path} is not a readable image ({error})") from error


def to_uint8(array: np.ndarray) -> np.ndarray:
    """Masks of any numeric type as uint8."""
    if array.dtype == np.uint8:
        return array
    values = np.nan_to_num(array.astype(np.float32), posinf=0).clip(min=0)
    peak = float(values.max(initial=0))
    scale = 255 if peak <= 1 else 1 if peak <= 255 else 255 / peak
    return np.rint(values * scale).astype(np.uint8)


def read_array(source: Source) -> np.ndarray:
    """The numbers of a .npy or .pkl file, an array, or a function that makes one."""
    if not isinstance(source, Path):
        return source() if callable(source) else source
    try:
        if source.suffix.lower() == ".npy":
            array = np.load(source, mmap_mode="r", allow_pickle=False)
        else:
            array = unpickle_array(source)
        if array.dtype.kind not in "buif":
            raise ValueError("it holds no array of numbers")
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise UnusableWalkError(f"{source} is not a readable array ({error})") from error
    return array


def check_length(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise UnusableWalkError(
            f"{frames:,} frames are over the limit of {MAX_FRAMES:,}; cut it into walks"
        )


def _check_size(frames: int, pixels: int) -> None:
    check_length(frames)
    if pixels > MAX_WALK_PIXELS:
        raise UnusableWalkError(
            f"its frames are over the limit of {MAX_WALK_PIXELS:,} pixels; crop them"
        )


def read_frames(source: Source) -> tuple[list[np.ndarray], list[str]]:
    """A walk's masks, and the files among them that could not be read."""
    frames: list[np.ndarray] = []
    unreadable: list[str] = []
    if isinstance(source, Path) and source.is_dir():
        paths = frame_files(source)
        check_length(len(paths))
        for path in paths:
            try:
                frames.append(read_image(path))
            except UnusableWalkError as error:
                unreadable.append(str(error))
            else:
                _check_size(len(paths), len(paths) * frames[-1].size)
    else:
        array = read_array(source)
        _check_size(len(array), array.size)
        frames = list(to_uint8(array[..., 0] if array.ndim == 4 else array))
    if not frames:
        raise UnusableWalkError(unreadable[0] if unreadable else "it holds no frames")
    _refuse_photograph(frames[len(frames) // 2])
    return frames, unreadable


def read_gei(source: Source) -> np.ndarray:
    if isinstance(source, Path) and source.suffix.lower() in IMAGES:
        gei = read_image(source)
    else:
        array = read_array(source)
        gei = to_uint8(array[..., 0] if array.ndim == 3 else array)
    _refuse_photograph(gei)
    return gei


def _grey(image: np.ndarray) -> np.ndarray:
    peak = int(image.max())
    return ((image > 0.12 * peak) & (image < 0.88 * peak)).view(np.uint8)


def _refuse_photograph(image: np.ndarray) -> None:
    if image.max() > image.min() and _grey(image[:, [0, -1]]).mean() > 0.5:
        raise UnusableWalkError(
            "it looks like a photograph, since its background is neither black nor white; "
            "segment the walker first"
        )


def holds_geis(paths: list[str]) -> bool:
    """Whether these images are GEIs rather than frames: grey in areas, not only along edges."""
    votes: Counter[bool] = Counter()
    for path in paths[:: max(1, len(paths) // 2)]:
        try:
            image = read_image(path)
        except UnusableWalkError:
            continue
        if image.max() > image.min():
            image = 255 - image if is_inverted([image]) else image
            grey, body = _grey(image), image > 0.12 * image.max()
            areas = cv2.erode(grey, np.ones((3, 3), np.uint8)).sum() / body.sum()
            votes[
                bool(areas > 0.02 and grey[:, [0, -1]].mean() <= 0.5 and _grey_legs(grey, body))
            ] += 1
    return votes[True] > votes[False]


def _grey_legs(grey: np.ndarray, body: np.ndarray) -> bool:
    """Legs move and the trunk does not, whereas a soft mask is as grey above as below."""
    rows = np.flatnonzero(body.any(axis=1))
    upper, lower = rows[: len(rows) // 2], rows[-max(len(rows) // 3, 1) :]
    shares = [grey[part].sum() / max(body[part].sum(), 1) for part in (upper, lower)]
    return bool(shares[1] > 0.4 and shares[1] > shares[0])


def array_kind(array: np.ndarray) -> Kind:
    shape = array.shape[:-1] if array.shape[-1:] == (1,) else array.shape
    if len(shape) == 3 and shape[2] in (2, 3) and shape[1] <= 136:
        return "keypoints"
    if len(shape) in (2, 3) and min(shape[-2:]) >= 8 and array.size:
        if shape[-2] * shape[-1] > MAX_IMAGE_PIXELS:
            raise UnusableWalkError(
                f"its frames are over the limit of {MAX_IMAGE_PIXELS:,} pixels; scale them down"
            )
        return "silhouettes" if len(shape) == 3 else "gei"
    raise UnusableWalkError(
        f"an array of shape {array.shape} is no walk; give (frames, height, width) silhouettes, "
        "a (height, width) GEI or (frames, joints, 2 or 3) keypoints"
    )


def path_kind(path: Path) -> Kind:
    """The kind of the one walk at `path`."""
    suffix = path.suffix.lower()
    if path.is_dir():
        if paths := frame_files(path):
            if holds_geis(paths):
                raise UnusableWalkError("it holds GEIs, each a walk of its own; name the files")
            return "silhouettes"
        if files_in(path, (".json",)):
            return "keypoints"
        raise UnusableWalkError("it holds no frames; name the folder of one walk, not of a dataset")
    if not path.exists():
        raise UnusableWalkError("there is no such file or folder; check the path")
    if suffix in ARRAYS:
        return array_kind(read_array(path))
    if suffix in IMAGES:
        read_image(path)
        if not is_named_gei(path.name) and not holds_geis([str(path)]):
            raise UnusableWalkError(
                "one frame is no walk; name its folder, or end a GEI's name in _gei"
            )
        return "gei"
    if suffix in VIDEOS:
        return "video"
    if suffix == ".json":
        return "keypoints"
    raise UnusableWalkError(
        "it is not a video, a folder of frames, an image, an array or a keypoint file"
    )
