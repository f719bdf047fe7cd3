"""Finding everything in a folder or an archive that could be a walk, before naming anybody."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from gaitzoo.datasets.archives import archive_stem, unpack
from gaitzoo.datasets.expanded import EXPANDED_MARK
from gaitzoo.datasets.tables import is_pose_table, read_pose_table
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import natural_key
from gaitzoo.walks import files
from gaitzoo.walks.walk import Kind, Source

SIMULATED_MARK = "simulated.json"
OVERLAY_ENDING = ".overlay.mp4"  # shows what was seen in a video, and is no walk itself
DOCUMENTS = (".txt", ".md", ".pdf", "licence", "license", "readme", OVERLAY_ENDING)
RESULT_MARKS = {"checkpoint.json", "study.json", "comparison.json", "scores.json"}
MAX_DEPTH = 12
MAX_NESTED_ARCHIVES = 2
Parts = tuple[str, ...]


@dataclass(frozen=True)
class Found:
    """One source, at its path below the root without the file's ending."""

    parts: Parts
    kind: Kind
    source: Source


@dataclass
class Scan:
    found: list[Found] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # path: reason
    simulated: bool = False
    marks: dict[str, Path] = field(default_factory=dict)  # of expanded datasets, by path
    _entered: set[Path] = field(default_factory=set)

    def add_folder(self, folder: Path, parts: Parts, archives: int = 0) -> None:
        if folder.is_symlink() and folder.resolve() in self._entered:
            return  # a link back to a folder above
        if len(parts) > MAX_DEPTH:
            self.skipped["/".join(parts)] = f"it is over {MAX_DEPTH} folders deep"
            return
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not files.is_litter(entry.name)]
        folders = [entry.name for entry in entries if entry.is_dir()]
        names = [entry.name for entry in entries if not entry.is_dir()]
        if parts and RESULT_MARKS.intersection(names):
            return  # one of our own results, kept beside the walks
        if SIMULATED_MARK in names:
            self.simulated = True
            names.remove(SIMULATED_MARK)
        if EXPANDED_MARK in names:
            self.marks["".join(f"{part}/" for part in parts)] = folder / EXPANDED_MARK
            names.remove(EXPANDED_MARK)
        names = self._take_sequences(folder, parts, names, bool(folders))
        for name in sorted(names, key=natural_key):
            self.add_file(folder / name, parts, archives)
        if folders:
            self._entered.add(folder.resolve())
            for name in sorted(folders, key=natural_key):
                self.add_folder(folder / name, (*parts, name), archives)
            self._entered.discard(folder.resolve())

    def _take_sequences(
        self, folder: Path, parts: Parts, names: list[str], branches: bool
    ) -> list[str]:
        """Record the folder as a walk if its files are frames. Return the other files."""
        images = {
            n for n in names if n.lower().endswith(files.IMAGES) and not files.is_named_gei(n)
        }
        if images and files.holds_geis([str(folder / name) for name in sorted(images)]):
            self.found += [
                Found((*parts, Path(name).stem), "gei", folder / name)
                for name in sorted(images, key=natural_key)
            ]
        elif images and (branches and len(images) < 5):
            self.skipped |= {
                "/".join((*parts, n)): "it is a picture beside the walks" for n in images
            }
        elif images:
            self.found.append(Found(parts, "silhouettes", folder))
        poses = {name for name in names if name.lower().endswith(".json")}
        if len(poses) > 1 and _holds_one_frame(folder / sorted(poses)[len(poses) // 2]):
            self.found.append(Found(parts, "keypoints", folder))
            images |= poses
        return [n for n in names if n not in images and not n.lower().endswith(DOCUMENTS)]

    def add_file(self, path: Path, parts: Parts, archives: int = 0) -> None:
        try:
            if (stem := archive_stem(path.name)) is not None:
                self.add_archive(path, (*parts, stem), archives)
            elif is_pose_table(path):
                self.found += [
                    Found((*parts, *name.split("/")), "keypoints", joints)
                    for name, joints in read_pose_table(path).items()
                ]
            elif path.suffix.lower() == ".json" and not parts:
                raise GaitzooError("it is beside the people's folders, not in one")
            else:
                self.found.append(Found((*parts, path.stem), files.path_kind(path), path))
        except GaitzooError as error:
            self.skipped["/".join((*parts, path.name))] = str(error)

    def add_archive(self, path: Path, parts: Parts, archives: int = 0) -> None:
        if archives >= MAX_NESTED_ARCHIVES:
            raise GaitzooError(f"archives are nested over {MAX_NESTED_ARCHIVES} deep; unpack it")
        folder = unpack(path)
        inside = [child for child in folder.iterdir() if not files.is_litter(child.name)]
        if len(inside) == 1 and inside[0].is_dir() and inside[0].name == archive_stem(path.name):
            folder = inside[0]
        self.add_folder(folder, parts, archives + 1)


def _holds_one_frame(path: Path) -> bool:
    """OpenPose writes a file a frame, which is small and has one list of people."""
    with path.open("rb") as file:
        start = file.read(2**16)
    return start.count(b'"people"') == 1 and start.split(b'"people"')[0].count(b"{") == 1


def scan(root: Path) -> Scan:
    result = Scan()
    if root.is_dir():
        result.add_folder(root, ())
    elif archive_stem(root.name) is not None:
        result.add_archive(root, ())
    else:
        result.add_file(root, ())
    return result
