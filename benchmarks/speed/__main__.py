"""Every feature's time and memory, beside a baseline: python benchmarks/speed [SECTION...]

All inputs are simulated here. Run it on an otherwise idle machine; it takes about 15 minutes.
"""

import logging
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SECTIONS = ("embedding", "steps", "reading", "scoring", "naming", "commands")


def main(*sections: str) -> None:
    if unknown := set(sections) - set(SECTIONS):
        sys.exit(f"Unknown section {unknown.pop()!r}. Choose from: {', '.join(SECTIONS)}.")
    here = Path(__file__).parent
    if len(sections) != 1:  # a process each, so that one's memory is not counted in the next
        for section in sections or SECTIONS:
            subprocess.run([sys.executable, here, section], check=True)
        return
    import gaitzoo
    from gaitzoo.support.files import cache_folder

    for download in ("vgg16", "blazepose"):
        gaitzoo.fetch(download)
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cache").mkdir()
        Path(scratch, "cache/downloads").symlink_to(cache_folder("downloads"))
        os.environ["GAITZOO_CACHE"] = f"{scratch}/cache"
        section = runpy.run_path(str(here / f"{sections[0]}.py"))
        os.chdir(scratch)
        print(f"\n### {section['__doc__']}\n")
        section["main"]()


if __name__ == "__main__":
    sys.path[0] = str(Path(sys.path[0]).resolve())
    main(*sys.argv[1:])
