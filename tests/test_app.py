"""The page, in a real Chromium. GAITZOO_SCREENSHOTS names a folder for pictures of it."""

import http.client
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from helpers import free_port
from playwright.sync_api import expect, sync_playwright

import gaitzoo
from gaitzoo.simulation.walker import SimulatedWalk

NAME = "<b>Ana</b> ${1+1} {{7}}"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    (folder / "tmp").mkdir()
    gaitzoo.embed(SimulatedWalk(4, 0, 0, "nm", 90, 8).silhouettes())  # converts the model
    line = [sys.executable, "-m", "gaitzoo", "app", "--port", str(free_port()), "--json"]
    variables = os.environ | {"TMPDIR": str(folder / "tmp")}
    with subprocess.Popen(line, cwd=folder, env=variables, stdout=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())["url"], folder
        finally:
            process.terminate()
    assert not list((folder / "tmp").glob("gaitzoo*"))


@pytest.fixture
def page(server):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        if os.environ.get("CI"):
            pytest.fail("CI needs Chromium")
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        opened = browser.new_page(viewport={"width": 1100, "height": 900})
        outside = []
        opened.route(
            lambda url: not url.startswith(server[1]),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        opened.goto(server[1])
        yield opened
        browser.close()
    assert not outside


def shoot(page, name):
    if folder := os.environ.get("GAITZOO_SCREENSHOTS"):
        page.wait_for_timeout(800)
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def enrol(page, name, paths):
    page.get_by_role("tab", name="Enrol").click()
    page.get_by_label("Name").fill(name)
    page.locator("#clips input[type=file]").set_input_files(paths)
    expect(page.locator("#clips .file-preview tr")).to_have_count(len(paths))
    page.get_by_role("button", name="Enrol this person").click()
    expect(page.locator("#added")).to_contain_text(f"Enrolled {name}. Walks added: {len(paths)}")


def identify(page, path):
    page.get_by_role("tab", name="Identify").click()
    expect(page.locator("#clip")).to_contain_text("Click to Upload")
    page.locator("#clip input[type=file]").set_input_files(path)
    expect(page.locator("#found")).to_contain_text(path.name)
    return page.locator("#found")


def test_enrol_identify_and_forget(page, server, tmp_path):
    for person, take in ((0, 0), (0, 1), (1, 0), (2, 0)):
        walk = SimulatedWalk(4, person, take, "nm", 90, 40, damaged=False)
        np.save(tmp_path / f"{person}-{take}.npy", walk.silhouettes())
    (tmp_path / "broken.mp4").write_bytes(b"no video")
    enrol(page, NAME, [tmp_path / "0-0.npy"])
    enrol(page, "Bo", [tmp_path / "1-0.npy"])
    shoot(page, "enrol")
    expect(identify(page, tmp_path / "0-1.npy").locator("h2")).to_have_text(NAME)
    found = identify(page, tmp_path / "2-0.npy")
    expect(found.locator("h2")).to_have_text("Unknown")
    expect(found.locator("table").first.locator("td")).to_have_count(4)
    shoot(page, "unknown")
    expect(identify(page, tmp_path / "broken.mp4")).to_contain_text("not a readable")
    page.get_by_role("tab", name="People").click()
    page.get_by_text(f"{NAME} (1 walk)").click()
    shoot(page, "people")
    page.get_by_role("button", name="Forget this person").click()
    expect(page.locator("#removed")).to_contain_text(f"Forgot {NAME}.")
    folder = server[2]
    assert NAME not in gaitzoo.Gallery(folder / "people.db").people()
    assert not [
        path for path in folder.glob("tmp/gaitzoo*/**/*") if path.is_file() and path.stat().st_size
    ]


def test_a_real_clip_shows_what_was_seen(kth, page):
    enrol(page, "Person 1", [kth / "person01/d1-1.mp4", kth / "person01/d1-2.mp4"])
    found = identify(page, kth / "person01/d1-3.mp4")
    expect(found.locator("h2")).to_have_text("Person 1")
    expect(found.locator("figcaption")).to_have_text(
        ["Silhouettes", "Gait energy image", "Skeleton"]
    )
    expect(found).to_contain_text("Searching the gallery")
    shoot(page, "named")


def test_it_answers_only_this_machine(server):
    process, url, _ = server
    connections = psutil.Process(process.pid).net_connections()
    assert {end.ip for each in connections for end in (each.laddr, each.raddr) if end} == {
        "127.0.0.1"
    }
    for host, path, status in (
        ("example.org", "/", 400),
        ("localhost", "/gradio_api/file=people.db", 403),
    ):
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", path, headers={"Host": host})
        assert connection.getresponse().status == status
        connection.close()
