import cv2
import numpy as np
import pytest

import gaitzoo
from gaitzoo.simulation.datasets import pretraining_dataset
from gaitzoo.simulation.walker import SimulatedWalk


def test_the_same_numbers_give_the_same_walk():
    walk = SimulatedWalk(4, 2, 1, "bg", 36, frames=8)
    np.testing.assert_array_equal(
        walk.full_silhouettes(), SimulatedWalk(4, 2, 1, "bg", 36, frames=8).full_silhouettes()
    )
    assert not np.array_equal(
        walk.full_silhouettes(), SimulatedWalk(5, 2, 1, "bg", 36, frames=8).full_silhouettes()
    )


@pytest.mark.parametrize("view", [0, 54, 90, 200])
def test_silhouettes_keypoints_and_video_show_one_walk(view):
    walk = SimulatedWalk(0, 7, 0, "nm", view, frames=12, damaged=False)
    video = np.stack(list(walk.video()))
    for mask, joints, picture in zip(walk.full_silhouettes(), walk.keypoints(), video, strict=True):
        x, y = joints[1:14, :2].round().astype(int).T
        assert cv2.dilate(mask, None)[y, x].all()
        outside = cv2.dilate(mask, None, iterations=3) == 0
        always_outside = outside & (cv2.dilate(walk.full_silhouettes()[0], None, iterations=3) == 0)
        np.testing.assert_array_equal(picture[always_outside], video[0][always_outside])


def test_views_follow_casia_b():
    side, front = (
        SimulatedWalk(0, 1, 0, "nm", view, damaged=False).keypoints() for view in (90, 0)
    )
    assert side[-1, 1, 0] < side[0, 1, 0] - 50  # from right to left
    assert np.ptp(front[-1, :, 1]) > np.ptp(front[0, :, 1])  # towards the camera
    assert (front[:, 2, 0] < front[:, 5, 0]).all()  # so the right shoulder is on the left


def test_the_written_dataset_reads_back_as_simulated(tmp_path):
    data = gaitzoo.simulate(
        tmp_path / "out", 2, frames=8, kinds=["silhouettes", "keypoints", "video"]
    )
    assert len(data) == 24 and "simulated" in data.label
    assert all(set(walk.sources) == {"silhouettes", "keypoints", "video"} for walk in data)
    assert cv2.VideoCapture(str(data.walks[0].sources["video"])).get(cv2.CAP_PROP_FRAME_COUNT) == 8
    with pytest.raises(gaitzoo.GaitzooError, match="already holds files"):
        gaitzoo.simulate(tmp_path / "out", 2)


def test_no_seed_of_a_user_gives_the_pretraining_people(tmp_path):
    seed = pretraining_dataset(1, 1, 8, 0, False).walks[0].sources["silhouettes"].__self__.seed
    with pytest.raises(gaitzoo.GaitzooError, match="seed"):
        gaitzoo.simulate(tmp_path / "out", 1, seed=seed)
