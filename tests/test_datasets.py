import io
import os
import pickle
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from helpers import write_frames, write_gei
from PIL import Image

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.datasets import archives
from gaitzoo.walks.recipes import InputRecipe

GEI = InputRecipe(kind="gei")


def tree(root, frames, *paths):
    for path in paths:
        if path.endswith(".png"):
            write_gei(root / path, frames)
        elif path.endswith((".npy", ".pkl")):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            with (root / path).open("wb") as file:
                np.save(file, frames[:3]) if path.endswith(".npy") else pickle.dump(
                    frames[:3], file
                )
        else:
            write_frames(root / path, frames[:3])
    return root


def labels(data):
    return sorted((walk.subject, walk.condition or "", walk.view or "") for walk in data)


ANA_AND_BO = [("ana", "", ""), ("bo", "", "")]


@pytest.mark.parametrize(
    ("paths", "layout", "expected"),
    [
        (["ana/first", "bo/second"], "folders", ANA_AND_BO),
        (["ana", "bo"], "folders", ANA_AND_BO),
        (["ana/gei.png", "bo/gei.png"], "folders", ANA_AND_BO),
        (["ana/monday.png", "bo/tuesday.png"], "folders", ANA_AND_BO),
        (["ana/walk.npy", "bo/walk.npy"], "folders", ANA_AND_BO),
        (["my data/all/ana/w1", "my data/all/bo/w1"], "folders", ANA_AND_BO),
        (["train/ana/w1", "test/bo/w1"], "folders", ANA_AND_BO),
        (["ana/w1/frames", "bo/w1/frames"], "folders", ANA_AND_BO),
        (["ana/w1", "ana/w1_gei.png", "bo/w1"], "folders", ANA_AND_BO),
        (["ana/w1", "ana/w2"], "folders", [("ana", "", "")] * 2),
        (["ana/coat/90", "bo/nm-02/0"], "folders", [("ana", "coat", "090"), ("bo", "nm", "000")]),
        (["ana/coat/1", "bo/coat/2"], "folders", [("ana", "coat", ""), ("bo", "coat", "")]),
        (["李 明/1", "=1+1/1"], "folders", [("=1+1", "", ""), ("李 明", "", "")]),
        (
            ["001/nm-01/018", "002/BG-02/090"],
            "casia_b",
            [("001", "nm", "018"), ("002", "bg", "090")],
        ),
        (["001/nm-01/001-nm-01-018.png"], "casia_b", [("001", "nm", "018")]),
        (["001/cl-01/018/018.pkl"], "casia_b", [("001", "cl", "018")]),
        (["fyc/00_1", "hy/45_2"], "casia_a", [("fyc", "", "000"), ("hy", "", "045")]),
        (["001/fn00", "002/fb01"], "casia_c", [("001", "fn", ""), ("002", "fb", "")]),
        (
            ["silhouettes/3/003_45_1_0_bg", "silhouettes/3/003_45_1_0_bg_gei.png"],
            "psymo",
            [("3", "bg", "45_1")],
        ),
        (["person01/d2-3"], "kth", [("person01", "d2", "")]),
        (["Silhouette_015-01/00002"], "ou_mvlp", [("00002", "", "015")]),
        (["00002/01/015/015.pkl"], "ou_mvlp", [("00002", "", "015")]),
        (["OULP-C1V2_NormalizedSilhouette(88x128)/Seq01/0000024"], "ou_lp", [("0000024", "", "")]),
    ],
)
def test_layouts_are_recognised(tmp_path, frames, paths, layout, expected):
    data = gaitzoo.load_dataset(tree(tmp_path, frames, *paths))
    assert (data.layout, labels(data), data.skipped) == (layout, expected, {})
    assert len(data.prepare(GEI)) == len(expected)


@pytest.mark.parametrize(
    ("name", "layout", "people", "walks"),
    [
        ("casia-a", "casia_a", 14, 168),
        ("casia-b", "casia_b", 3, 309),
        ("casia-c", "casia_c", 35, 326),
        ("psymo", "psymo", 10, 240),
        ("kinect", "folders", 124, 624),
    ],
)
def test_real_layouts(real, name, layout, people, walks):
    data = gaitzoo.load_dataset(real / name)
    assert (data.layout, len(data.subjects), len(data)) == (layout, people, walks)


def test_a_wrong_path_is_an_error_that_names_the_cause(tmp_path, frames):
    with pytest.raises(GaitzooError, match="does not exist"):
        gaitzoo.load_dataset(tmp_path / "absent")
    with pytest.raises(GaitzooError, match="No walks were found"):
        gaitzoo.load_dataset(tmp_path)
    tree(tmp_path, frames, "ana/walk1", "ana/walk2")
    with pytest.raises(GaitzooError, match="one person"):
        gaitzoo.load_dataset(tmp_path / "ana")
    with pytest.raises(GaitzooError, match="one walk"):
        gaitzoo.load_dataset(tmp_path / "ana/walk1")
    with pytest.raises(GaitzooError, match="Did you mean 'casia_b'"):
        gaitzoo.load_dataset(tmp_path, layout="casia-b")
    with pytest.raises(GaitzooError, match="does not fit the casia_b layout"):
        gaitzoo.load_dataset(tmp_path, layout="casia_b")


def test_a_link_back_up_the_tree_is_not_followed(tmp_path, frames):
    tree(tmp_path, frames, "ana/1", "bo/1")
    (tmp_path / "ana/loop").symlink_to(tmp_path)
    assert labels(gaitzoo.load_dataset(tmp_path)) == ANA_AND_BO


def test_archives_of_subjects_and_of_archives(tmp_path, frames):
    source = tree(tmp_path / "source", frames, "001/nm-01/090", "002/nm-01/090")
    (tmp_path / "packed").mkdir()
    for subject in ("001", "002"):
        shutil.make_archive(tmp_path / "packed" / subject, "gztar", source, subject)
    outer = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "packed")
    expected = gaitzoo.load_dataset(source)
    for path in (tmp_path / "packed", outer):
        data = gaitzoo.load_dataset(path)
        assert labels(data) == labels(expected)
        np.testing.assert_array_equal(data.prepare(GEI).items, expected.prepare(GEI).items)


def test_an_archive_cannot_write_outside_its_folder(tmp_path, private_cache):
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../escaped"), io.BytesIO())
    with pytest.raises(GaitzooError, match="cannot be unpacked"):
        gaitzoo.load_dataset(tmp_path / "bad.tar")
    assert not list(private_cache.rglob("escaped"))


def test_damaged_and_oversized_archives_are_refused(tmp_path, monkeypatch):
    (tmp_path / "cut.tar.gz").write_bytes(b"\x1f\x8b nonsense")
    with pytest.raises(GaitzooError, match=r"cut\.tar\.gz cannot be unpacked"):
        gaitzoo.load_dataset(tmp_path / "cut.tar.gz")
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(3):
            archive.writestr(f"{number}.png", b"")
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(GaitzooError, match="expands past"):
        gaitzoo.load_dataset(tmp_path / "many.zip")


def test_a_pickle_cannot_run_code(tmp_path, frames):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    tree(tmp_path / "data", frames, "ana/1.pkl")
    (tmp_path / "data/ana/2.pkl").write_bytes(pickle.dumps(MakesFolder()))
    data = gaitzoo.load_dataset(tmp_path / "data")
    assert len(data) == 1 and "only arrays" in data.skipped["ana/2.pkl"]
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "text",
    [
        "path,subject,view\nw/1,Ana,90\nw/2,Bo,90\n",
        "\ufeffMy walks;;\r\n;;\r\n Person ;ANGLE;File\r\nAna ;090; w\\1\r\n;;\r\nBo;90,0;w\\2\r\n",
        'notes\tsubject\tpath\tview\n"a, b"\tAna\tw/1\t90°\n\n\tBo\tw/2\t90.0\n',
    ],
)
def test_listings_as_people_save_them(tmp_path, frames, text):
    tree(tmp_path, frames, "w/1", "w/2")
    (tmp_path / "walks.csv").write_text(text, encoding="utf-8", newline="")
    assert labels(gaitzoo.load_dataset(tmp_path / "walks.csv")) == [
        ("Ana", "", "090"),
        ("Bo", "", "090"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"w/1,ana\n", "no header"),
        (b"path,subject\nw/1,\n", "line 2: the subject is empty"),
        (b"path,subject\nw/9,ana\n", "line 2: .*does not exist"),
        (b"path,subject\nw/1,ana\nw/1,bo\n", "line 3: line 2 gives"),
        (b"path,subject\nw/1,Doe, Jo\n", "more cells"),
        (b"path,subject,person\nw/1,a,b\n", "could be the subject"),
        (b"path,subject\nw/1,Jos\xe9\n", "UTF-8"),
    ],
)
def test_an_unclear_listing_is_explained(tmp_path, frames, content, message):
    tree(tmp_path, frames, "w/1")
    (tmp_path / "walks.csv").write_bytes(content)
    with pytest.raises(GaitzooError, match=message):
        gaitzoo.load_dataset(tmp_path / "walks.csv")


def test_the_cache_is_mapped_reused_and_never_stale(tmp_path, frames, monkeypatch):
    tree(tmp_path, frames, "ana/1", "bo/1")
    first = gaitzoo.load_dataset(tmp_path).prepare(GEI)
    assert isinstance(first.items.base, np.memmap)
    with monkeypatch.context() as patch:
        patch.setattr(InputRecipe, "samples", None)
        np.testing.assert_array_equal(
            gaitzoo.load_dataset(tmp_path).prepare(GEI).items, first.items
        )

    edited = tmp_path / "ana/1/0.png"
    before = edited.stat()
    Image.fromarray(frames[20]).save(edited)
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = gaitzoo.load_dataset(tmp_path).prepare(GEI)
    assert not np.array_equal(second[0], first[0]) and np.array_equal(second[1], first[1])


def test_inspect_reports_skips_and_draws_a_sheet(tmp_path, frames, joints):
    root = tree(tmp_path / "data", frames, "ana/1", "$bo$/1")
    write_frames(root / "ana/empty", 0 * frames[:2])
    np.save(root / "ana/1.npy", joints)
    (root / "ana/1/3.png").write_bytes(b"broken")
    found = gaitzoo.inspect(root, sheet=tmp_path / "sheet.png")
    assert (found["walks"], found["usable_walks"], found["kinds"]) == (
        3,
        2,
        {"keypoints": 1, "silhouettes": 3},
    )
    assert "blank" in found["skipped"]["ana/empty"] and "3.png" in found["unreadable"][0]
    assert Image.open(tmp_path / "sheet.png").width > 1000
    with pytest.raises(GaitzooError, match="not a contact sheet"):
        gaitzoo.inspect(root, sheet=root / "ana/1/0.png")


def test_many_blank_frames_give_one_summary(tmp_path, frames, capsys):
    for person in ("ana", "bo"):
        write_frames(tmp_path / person / "1", [*frames[:3], *0 * frames[:20]])
    gaitzoo.load_dataset(tmp_path).prepare(GEI)
    assert capsys.readouterr().err == "Skipped 40 blank frames.\n"


def test_a_run_kept_beside_the_people_is_not_a_person(tmp_path, frames, run):
    shutil.copytree(run.folder, tree(tmp_path, frames, "ana/1", "bo/1") / "run")
    assert labels(gaitzoo.load_dataset(tmp_path)) == ANA_AND_BO
