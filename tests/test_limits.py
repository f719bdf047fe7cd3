"""Input past a limit is refused unread: each process here has 1.5 GB to live in."""

import os
import resource
import struct
import zipfile
import zlib

import numpy as np
import pytest
from helpers import command


def huge_png(path):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 0, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(9001))))


def hollow(path):
    with path.open("wb") as file:
        file.truncate(5 * 2**30)


def hollow_array(shape):
    return lambda path: np.lib.format.open_memmap(path, "w+", "uint8", shape)


def many_frames(path):
    path.mkdir()
    for number in range(20_001):
        (path / f"{number}.png").touch()


def bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("ana/1.npy", b"0")
        archive.infolist()[0].file_size = 2**32 - 2


def memo_bomb(path):
    path.write_bytes(b"\x80\x02]r\xff\xff\xff\x7f.")


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a_gei.png", huge_png, "limit of 40,000,000 pixels"),
        ("wide.npy", hollow_array((9000, 9000)), "limit of 40,000,000 pixels"),
        ("long.npy", hollow_array((20_001, 64, 64)), "limit of 20,000"),
        ("frames", many_frames, "limit of 20,000"),
        ("a.json", hollow, "limit of 256 MiB"),
        ("a.pkl", hollow, "limit of 1 GiB"),
        ("memo.pkl", memo_bomb, "damaged"),
        ("a.csv", hollow, "limit of 256 MiB"),
        ("a.zip", bomb, "expands past"),
    ],
)
def test_too_much_is_refused_under_a_memory_cap(tmp_path, name, make, message):
    make(tmp_path / name)
    line = ["inspect", name] if name[-3:] in ("csv", "zip") else ["embed", name, "--out", "e.npz"]
    line += ["--model", "pose_lstm"] * name.endswith("json")
    done = command(
        *line,
        cwd=tmp_path,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2),
    )
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
