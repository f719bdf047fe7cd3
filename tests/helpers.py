import json
import os
import socket
import subprocess
import sys

import av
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


def write_video(path, frames, rate=25, codec="libx264", rotation=0):
    """RGB frames. `rotation` is what a phone notes for the player to turn them by."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "crf": "16"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, options)
        stream.codec_context.bit_rate = 0 if options else 2_000_000
        if rotation:
            stream.set_display_rotation(rotation)
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), "rgb24")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def read_video(path):
    with av.open(str(path)) as container:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def answer(*arguments, **options):
    done = command(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
