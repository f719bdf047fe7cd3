"""What a gallery keeps of a walk: all that any model needs, and no picture of the person."""

import io
import zipfile

import numpy as np

from gaitzoo.datasets.prepared import skipped_line
from gaitzoo.datasets.videos import video_passes
from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.progress import log
from gaitzoo.walks import alignment, files
from gaitzoo.walks.keypoint_files import read_detections
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.skeleton import walker_joints
from gaitzoo.walks.walk import Kind, Source, Walk

MAX_UNPACKED = files.MAX_FRAMES * (alignment.KEPT_SIZE**2 + 1024)


def kept_passes(recipe: InputRecipe, walk: Walk) -> list[Walk]:
    """The walk, or each pass of a video, as arrays. Probes take this form too."""
    if recipe.source_kind(walk) is None:
        raise UnusableWalkError(recipe.mismatch(walk))
    passes = video_passes(walk) if recipe.source_kind(walk) == "video" else [walk]
    return [Walk(walk.name, _arrays(recipe, each)) for each in passes]


def _arrays(recipe: InputRecipe, walk: Walk) -> dict[Kind, Source]:
    arrays: dict[Kind, Source] = {}
    for kind, source in walk.sources.items():
        try:
            if kind == "silhouettes":
                frames, unreadable = files.read_frames(source)
                if line := skipped_line(dropped={}, unreadable=unreadable, skipped={}):
                    log.warning(line)
                arrays[kind] = alignment.align(frames, alignment.KEPT_SIZE).frames
            elif kind == "gei":
                arrays[kind] = alignment.align_gei(files.read_gei(source), alignment.KEPT_SIZE)
            elif kind == "keypoints":
                arrays[kind] = _walker_alone(source)
        except UnusableWalkError:
            if kind == recipe.source_kind(walk) or recipe.kind == "both":
                raise
    return arrays


def _walker_alone(source: Source) -> np.ndarray:
    """Without bystanders, and with rows of zeros for the frames in between."""
    numbers, joints = walker_joints(*read_detections(source)[:2])
    rows = np.diff(numbers, prepend=numbers[:1]).clip(max=10).cumsum()
    dense = np.zeros((rows.max(initial=0) + 1, *joints.shape[1:]), np.float32)
    dense[rows] = joints
    return dense


def pack(walk: Walk) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for kind, array in walk.sources.items():  # as .npz, less the dates that would vary
            with archive.open(f"{kind}.npy", "w") as file:
                np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def unpack(name: str, packed: bytes) -> Walk:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        if sum(member.file_size for member in arrays.zip.infolist()) > MAX_UNPACKED:
            raise ValueError("a walk in it is too large")
        return Walk(name, dict(arrays))
