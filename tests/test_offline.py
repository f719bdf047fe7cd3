"""Once its models are cached, no command opens a connection. strace sees native code too."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import typer

import gaitzoo
from gaitzoo.cli.main import app

COMMANDS = """
fetch vgg16
fetch blazepose
models
simulate walks --people 3 --conditions nm,nm,nm --frames 24
inspect walks
extract clips --out passes --overlay
train vgg16_mlp walks --out run --epochs 1 --set stages=fc1
predict run walks/sim001/nm-01/090
tune alotaibi_cnn walks --out study --max-trials 1 --epochs 1
compare walks --models alotaibi_cnn --epochs 1
pretrain alotaibi_cnn --out weights --people 8 --epochs 1
evaluate stride walks
embed walks/sim001/nm-01/090 --model gaitset --out embeddings.npz
expand walks --out expanded --views 0
export alotaibi_cnn --out model.onnx
enroll people.db Ana walks/sim001/nm-01/090
identify people.db clips/sim001/nm-01/090.mp4
people people.db
calibrate people.db STRANGERS
forget people.db Ana
demo
app --port 0
""".strip().splitlines()
RUN_THEM = """
import glob, signal, sys
from gaitzoo.api import training
from gaitzoo.cli import main, shared

training.DEMO_PEOPLE = 2
strangers = " ".join(f"walks/sim002/nm-01/090" for _ in range(20))
for line in sys.argv[1:]:
    if line.startswith("app"):  # it is interrupted a few seconds after it is ready
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        shared.show = lambda *_: signal.alarm(3)
    assert not main.app(line.replace("STRANGERS", strangers).split(), standalone_mode=False), line
"""


def test_no_command_leaves_the_machine(imagenet, blazepose, tmp_path):
    assert {line.split()[0] for line in COMMANDS} == set(typer.main.get_command(app).commands)
    if not (strace := shutil.which("strace")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not on the PATH")
    gaitzoo.simulate(tmp_path / "clips", 1, views=[90], conditions=["nm"], kinds=["video"])
    tracing = [strace, "-f", "--seccomp-bpf", "-o", "log", "-e", "trace=connect,sendto,sendmsg"]
    # Switches and proxies of this machine must not do the product's work for it.
    ours = re.compile("telemetry|analytics|offline|proxy", re.IGNORECASE)
    done = subprocess.run(
        [*tracing, sys.executable, "-c", RUN_THEM, *COMMANDS],
        cwd=tmp_path,
        env={name: value for name, value in os.environ.items() if not ours.search(name)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    calls = [line for line in (tmp_path / "log").read_text().splitlines() if "AF_INET" in line]
    assert calls  # the page checks on itself
    assert not [line for line in calls if '"127.0.0.1"' not in line or "htons(53)" in line]
