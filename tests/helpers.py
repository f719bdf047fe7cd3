import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import gaitzoo
from gaitzoo.walks.alignment import align
from gaitzoo.walks.energy import gei


def write_frames(folder, frames, suffix=".png", name="{}"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"{name.format(number)}{suffix}")
    return folder


def write_gei(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(gei(align(frames, 128).frames)).save(path)
    return path


def difference(first, second):
    """The mean absolute difference of two images, in grey levels."""
    return np.abs(np.asarray(first, float) - second).mean()


def fetch_or_skip(name):
    """A test that must download skips without a network, except in CI."""
    try:
        gaitzoo.fetch(name)
    except gaitzoo.GaitzooError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def command(*arguments, **options):
    """Run gaitzoo as a user would, in a new process."""
    line = [sys.executable, "-m", "gaitzoo", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **options)


class Killed(BaseException):
    """Stands in for a kill: nothing in the product catches it."""
