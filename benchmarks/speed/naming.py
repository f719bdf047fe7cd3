"""From a clip to a name"""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from playwright.sync_api import sync_playwright
from timing import Cost, by_turns, command, cost, header, python, row

import gaitzoo
from gaitzoo.simulation.walker import SimulatedWalk
from gaitzoo.support.litert import LiteModel
from gaitzoo.video.pose_files import pose_files

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def silhouettes(person: int) -> np.ndarray:
    return SimulatedWalk(9, person, 0, "nm", 90, 50).full_silhouettes()


def write_clip(path: str, passes: int) -> None:
    """Five seconds a pass, at 25 frames a second and 960 x 720."""
    frames = [cv2.resize(f, (960, 720)) for f in SimulatedWalk(9, 0, 1, "nm", 90, 125).video()]
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast"}, width=960, height=720)
        for frame in frames * passes:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())


def decode_and_pose(path: str, model: LiteModel) -> None:
    crop = np.zeros((1, 256, 256, 3), np.float32)
    with av.open(path) as container:
        for frame in container.decode(video=0):
            frame.to_ndarray(format="rgb24")
            model([crop])


def on_the_page(clips: list[str]) -> list[Cost]:
    """From choosing the file to seeing the answer, in Chromium."""
    line = [sys.executable, "-m", "gaitzoo", "app", "people.db", "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as server, sync_playwright() as playwright:
        try:
            chromium = shutil.which("chromium")
            page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
            page.goto(json.loads(server.stdout.readline())["url"])

            def upload(clip: str) -> None:
                page.locator("#clip input[type=file]").set_input_files(clip)
                page.locator("#found").get_by_text(clip).wait_for(timeout=300_000)

            upload(shutil.copy(clips[0], "first.mp4"))
            return [cost(partial(upload, clip)) for clip in clips]
        finally:
            server.terminate()


def clips(gallery: gaitzoo.Gallery) -> None:
    model, names = LiteModel(pose_files()[1]), {5: "short.mp4", 50: "long.mp4"}
    for seconds, clip in names.items():
        write_clip(clip, seconds // 5)
        works = [partial(gallery.identify, clip), partial(decode_and_pose, clip, model)]
        ours, bare = by_turns(works, 3) if seconds == 5 else map(cost, works)
        row(f"A clip of {seconds} s, in Python", ours, "decoding and the pose model", bare.seconds)
        row("the same", ours, "the clip's length", seconds)
        cold = cost(command("identify", "people.db", clip))
        row("on the command line, cold", cold, "the clip's length", seconds)
    if shutil.which("chromium"):
        for seconds, ours in zip(names, on_the_page(list(names.values())), strict=True):
            row(f"A clip of {seconds} s, on the page", ours, "the clip's length", seconds)


def grow(size: int) -> np.ndarray:
    """Fill the gallery with made-up walks, ten a person. They have embeddings and no frames."""
    vectors = np.random.default_rng(size).standard_normal((size, 8 * 128), np.float32)
    with closing(sqlite3.connect("people.db")) as connection, connection:
        ((count, person),) = connection.execute("SELECT count(*), max(person) FROM walks")
        for place in range(size - count):
            if place % 10 == 0:
                person += 1
                connection.execute("INSERT INTO people VALUES (?1, ?1, ?1)", (person,))
            add = "INSERT INTO walks (person, digest, arrays) VALUES (?, randomblob(16), x'')"
            walk = connection.execute(add, (person,)).lastrowid
            values = (walk, person, vectors[place].tobytes())
            connection.execute("INSERT INTO embeddings VALUES (1, ?, ?, ?)", values)
        connection.execute("UPDATE models SET embedded_to = (SELECT max(id) FROM walks)")
    return vectors


def main() -> None:
    header()
    gallery, fresh = gaitzoo.Gallery("people.db"), iter([silhouettes(p) for p in range(20)])

    def enrol() -> None:
        gallery.enroll("Somebody", next(fresh))

    enrol()
    Path("frames").mkdir()
    for number, frame in enumerate(silhouettes(0)):
        cv2.imwrite(f"frames/{number}.png", frame)
    importing = cost(python("-c", "import keras"), 2).seconds
    for line in (["--help"], ["models"], ["identify", "people.db", "frames"]):
        row(f"`gaitzoo {line[0]}`, cold", cost(command(*line), 3), "`import keras`", importing)
    clips(gallery)
    small, probe = cost(enrol, 5), gaitzoo.embed("frames")
    for size in (10_000, 100_000):
        vectors = grow(size)
        ours = cost(partial(gallery.search, probe), 15)
        one_pass = cost(partial(np.matmul, vectors, probe.ravel()), 15).seconds
        row(f"Searching {size:,} walks", ours, "one product with their embeddings", one_pass)
        row(f"Enrolling beside {size:,} walks", cost(enrol, 5), "beside a few", small.seconds)
    cold = cost(command("identify", "people.db", "frames"), 1)
    row("`gaitzoo identify` among 100,000, cold", cold, "`import keras`", importing)
