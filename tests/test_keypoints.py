import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gaitzoo
from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks.given import as_walk
from gaitzoo.walks.joints import BONES, REGIONS
from gaitzoo.walks.recipes import InputRecipe

# Where each joint of another order is found among OpenPose's 18.
COCO = [0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10]
BODY_25 = [*range(8), 8, *range(8, 18), 13, 13, 13, 10, 10, 10]
BODY_25B = [*COCO, 1, 0, 13, 13, 13, 10, 10, 10]
BLAZEPOSE = [0] * 11 + [5, 2, 6, 3, 7, 4] + [7, 4] * 3 + [11, 8, 12, 9, 13, 10] + [13, 10] * 2


def skeleton(source):
    return InputRecipe(kind="keypoints").samples(as_walk(source)).items


def write_openpose(folder, frames, key="pose_keypoints_2d"):
    """`frames` holds a list of people for each frame."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, people in enumerate(frames):
        content = {"version": 1.3, "people": [{key: person.ravel().tolist()} for person in people]}
        (folder / f"clip2_{number}_keypoints.json").write_text(json.dumps(content))
    return folder


@pytest.mark.parametrize("order", [list(range(14)), COCO, BODY_25, BODY_25B, BLAZEPOSE], ids=len)
def test_every_order_gives_the_same_skeleton(joints, order):
    np.testing.assert_allclose(skeleton(joints[:, order]), skeleton(joints), atol=2e-3)


def test_arrays_without_confidence_with_depth_or_with_y_upwards(joints):
    with_depth = np.dstack([joints[..., :2], np.sin(joints[..., 0])])
    for array in (joints[..., :2], with_depth, joints * [1, -1, 1]):
        np.testing.assert_allclose(skeleton(array), skeleton(joints), atol=1e-4)


def test_an_unknown_order_is_not_misread(joints):
    human_36m = [8, 8, 9, 10, 11, 12, 13, 1, 1, 0, 0, 5, 6, 7, 2, 3, 4]
    with pytest.raises(UnusableWalkError, match="17 joints do not make an upright person as COCO"):
        skeleton(joints[:, human_36m])
    with pytest.raises(UnusableWalkError, match="no known order has 16 joints"):
        skeleton(joints[:, :16])


def test_an_order_that_fits_two_ways_is_called_ambiguous():
    heights = [0, 1, 2, 3, 4, 2, 3, 4, 5, 5, 7, 8, 6, 10, 11, 12, 12, *[0] * 8]
    heights[10:15] = [7, 7.5, 6, 9, 9.5]
    array = np.ones((12, 25, 3))
    array[..., 1] = np.array(heights) + 1
    with pytest.raises(UnusableWalkError, match="may be BODY_25 or BODY_25B"):
        skeleton(array)


@given(st.floats(1e-3, 20), st.floats(0, 2000), st.floats(0, 2000))
def test_position_and_resolution_do_not_matter(joints, scale, x, y):
    moved = (joints + np.array([x, y, 0])) * [scale, scale, 1]
    np.testing.assert_allclose(skeleton(moved), skeleton(joints), atol=1e-4)


def test_every_file_format_gives_the_same_skeleton(joints, tmp_path):
    coco = joints[:, COCO]
    listed = [
        {"image_id": f"{n}.jpg", "keypoints": (frame * [1, 1, 2]).ravel().tolist(), "idx": [0.0]}
        for n, frame in enumerate(coco)
    ]
    opened = {
        f"{n}.jpg": {"people": [{"pose_keypoints_2d": frame.ravel().tolist()}]}
        for n, frame in enumerate(joints)
    }
    (tmp_path / "alpha.json").write_text(json.dumps(listed[::-1]))
    (tmp_path / "open.json").write_text(json.dumps(opened), encoding="utf-16")
    sources = [
        tmp_path / "alpha.json",
        tmp_path / "open.json",
        write_openpose(tmp_path / "new", joints[:, None]),
        write_openpose(tmp_path / "old", joints[:, None], "pose_keypoints"),
    ]
    for source in sources:
        np.testing.assert_allclose(skeleton(source), skeleton(joints), atol=2e-3)


@pytest.mark.parametrize(("separator", "point"), [(",", "."), (";", ",")])
def test_gaitgraphs_table(joints, tmp_path, separator, point):
    rows = [["image_name", *["x"] * 51]] + [
        [
            f"./{walk}/{number + 1:06d}.jpg",
            *(str(value).replace(".", point) for value in frame.ravel()),
        ]
        for walk in ("001-bg-01-000", "002-nm-03-090")
        for number, frame in enumerate(joints[:, COCO])
    ]
    path, lines = tmp_path / "poses.csv", [separator.join(row) for row in rows]
    for ending in ("\n", "\r\n", "\r"):
        path.write_text(ending.join(lines), newline="")
        data = gaitzoo.load_dataset(path)
        assert data.layout == "casia_b"
        assert [(walk.subject, walk.view) for walk in data] == [("001", "000"), ("002", "090")]
        np.testing.assert_allclose(skeleton(data.walks[0]), skeleton(joints), atol=2e-3)
    path.write_text("\n".join([*lines, separator.join(["Total", *"1" * 51])]))
    with pytest.raises(gaitzoo.GaitzooError, match=r"line 122.*'Total' has no folder"):
        gaitzoo.load_dataset(path)


def test_the_oumvlp_pose_layout(joints, tmp_path):
    for path in ("00001/015_00", "00002/270_01"):
        write_openpose(tmp_path / path, joints[:10, None])
    data = gaitzoo.load_dataset(tmp_path)
    assert data.layout == "ou_mvlp"
    assert [(walk.subject, walk.view, walk.number) for walk in data] == [
        ("00001", "015", 0),
        ("00002", "270", 1),
    ]


def test_the_walker_is_followed_past_a_larger_bystander(joints, tmp_path):
    rng = np.random.default_rng(0)
    centre = joints[30, :, :2].mean(axis=0)
    bystander = joints[30].copy()
    bystander[:, :2] = 1.5 * (bystander[:, :2] - centre) + centre
    frames = [rng.permutation([walker, bystander]) for walker in joints]
    np.testing.assert_allclose(
        skeleton(write_openpose(tmp_path, frames)), skeleton(joints), atol=1e-4
    )


def test_missing_joints_and_frames_are_bridged(joints, tmp_path):
    holed = joints.copy()
    holed[10:12, 4] = holed[40, 13] = 0
    frames = [[] if number in (20, 21) else [frame] for number, frame in enumerate(holed)]
    (write_openpose(tmp_path, frames) / "clip2_50_keypoints.json").write_text('{"people": [{"pose')
    assert np.abs(skeleton(tmp_path) - skeleton(joints)).max() < 0.04


@given(st.integers(0, 50), st.integers(1, 6))
def test_swapped_legs_are_mended(joints, start, length):
    swapped = joints.copy()
    swapped[start : start + length, 8:14] = joints[start : start + length, [11, 12, 13, 8, 9, 10]]
    np.testing.assert_allclose(skeleton(swapped), skeleton(joints), atol=1e-4)


def test_true_sides_are_left_alone(joints):
    raw = joints[:, 10, 0] - joints[:, 13, 0]
    cleaned = skeleton(joints)
    assert np.corrcoef(raw, cleaned[:, 10, 0] - cleaned[:, 13, 0])[0, 1] > 0.995


@given(
    st.recursive(
        st.none() | st.floats() | st.text(max_size=3),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(["people", "keypoints", "image_id", "pose_keypoints_2d"]), inner
            )
        ),
    )
)
def test_any_json_gives_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("fuzz") / "walk.json"
    path.write_text(json.dumps(content))
    with pytest.raises(UnusableWalkError):
        skeleton(path)


@pytest.mark.parametrize("name", ["openpose_body25_v1.2", "openpose_body25b_v1.3_multiperson"])
def test_real_openpose_files(real, name):
    found = skeleton(real / "samples/keypoints" / name)
    assert len(found) > 30
    assert np.median(found[:, 0, 1]) < 0 < np.median(found[:, 8, 1]) < np.median(found[:, 10, 1])
    assert np.percentile(np.abs(np.diff(found, axis=0)), 99) < 0.15


def test_the_regions_are_every_path_of_three_joints():
    bones = {frozenset(bone) for bone in BONES}
    paths = {
        (b, frozenset((a, c)))
        for a in range(14)
        for b in range(14)
        for c in range(a)
        if {frozenset((a, b)), frozenset((b, c))} <= bones
    }
    assert len(REGIONS) == 18 and {(b, frozenset((a, c))) for a, b, c in REGIONS} == paths


def test_pckh():
    true = np.ones((4, 2, 3))
    found = true.copy()
    found[0, 0, 0] += 4.9
    found[1, 0, 0] += 5.1
    found[2, 1, 2] = true[3, 1, 2] = 0
    np.testing.assert_allclose(gaitzoo.pckh(found, true, 10), [75, 200 / 3])
