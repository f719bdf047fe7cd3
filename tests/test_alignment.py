import cv2
import numpy as np
import pytest
from helpers import difference, write_frames, write_gei
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gaitzoo.simulation.walker import SimulatedWalk, _Shot
from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks import files
from gaitzoo.walks.alignment import align, upright
from gaitzoo.walks.cycles import cycle_length, split_cycles
from gaitzoo.walks.energy import gei, phase_images
from gaitzoo.walks.given import as_walk
from gaitzoo.walks.recipes import InputRecipe

SILHOUETTES = InputRecipe(kind="silhouettes")


def read(source):
    return SILHOUETTES.samples(as_walk(source))


def test_alignment_equals_opengaits_on_a_real_walk(real):
    raw, _ = files.read_frames(real / "casia-b/104/nm-01/090")
    expected = np.load(real / "samples/reference/aligned-104-nm-01-090.npy")
    np.testing.assert_array_equal(align(raw).frames, expected)


def test_opengaits_pickle_gives_the_same_walk_as_the_frames(real):
    stored = read(real / "samples/reference/opengait-pkl/104/nm-01/090/090.pkl").items
    assert difference(stored, read(real / "casia-b/104/nm-01/090").items) < 1


def test_bodies_fill_the_height_and_are_centred(frames):
    aligned = align(frames).frames
    assert aligned[:, 0].any(axis=1).all() and aligned[:, -1].any(axis=1).all()
    left = aligned[:, :, :32].sum(axis=(1, 2)) / aligned.sum(axis=(1, 2))
    assert np.all((left > 0.4) & (left <= 0.5))


@pytest.mark.parametrize(
    "change",
    [
        lambda f: 255 - f,
        lambda f: f // 255,
        lambda f: 1 - f // 255,
        lambda f: f > 0,
        lambda f: f / 255,
        lambda f: f.astype("uint16") * 257,
    ],
    ids=["inverted", "0/1", "inverted 0/1", "bool", "float", "16-bit"],
)
def test_any_kind_of_mask_gives_the_same_frames(frames, change):
    np.testing.assert_array_equal(read(change(frames)).items, read(frames).items)


@pytest.mark.parametrize("suffix", [".bmp", ".JPG", ".tiff"])
def test_other_image_formats(frames, tmp_path, suffix):
    assert difference(read(write_frames(tmp_path, frames, suffix)).items, read(frames).items) < 1


@pytest.mark.parametrize("mode", ["palette", "alpha", "16-bit", "colour"])
def test_kinds_of_png(frames, tmp_path, mode):
    for number, frame in enumerate(frames[:5]):
        if mode == "palette":
            image = Image.fromarray(frame // 255).convert("P")
            image.putpalette([0, 0, 0, 128, 0, 0])
        else:
            arrays = {
                "alpha": np.dstack([0 * frame] * 3 + [frame]),
                "16-bit": frame.astype("uint16") * 257,
                "colour": np.dstack([frame] * 3),
            }
            image = Image.fromarray(arrays[mode])
        image.save(tmp_path / f"{number}.png")
    np.testing.assert_array_equal(read(tmp_path).items, read(frames[:5]).items)


@given(row=st.sampled_from([0, 20, 236]), column=st.integers(0, 316), size=st.integers(1, 3))
def test_a_speck_changes_nothing(frames, row, column, size):
    specked = frames[:3].copy()
    specked[:, row : row + size, column : column + size] = 255
    np.testing.assert_array_equal(align(specked).frames, align(frames[:3]).frames)


def test_a_broken_body_keeps_its_head_and_feet(frames):
    broken = frames.copy()
    for frame in broken:
        _, top, _, height = cv2.boundingRect(frame)
        for share in (0.14, 0.5, 0.82):
            frame[top + int(share * height) :][:4] = 0
    whole, mended = align(frames).frames, align(broken).frames
    assert len(mended) == len(whole)
    assert difference(gei(mended)[:6], gei(whole)[:6]) < 3


def test_frames_with_part_of_a_body_are_dropped(frames):
    cut = frames.copy()
    cut[:4, 125:] = 0
    cut[30, :110] = 0
    result = align(cut)
    assert result.dropped == {"partial": 5}
    np.testing.assert_array_equal(
        result.frames, np.delete(align(frames).frames, [0, 1, 2, 3, 30], axis=0)
    )


def test_frames_are_ordered_by_number(frames, tmp_path):
    np.testing.assert_array_equal(
        read(write_frames(tmp_path, frames[:12])).items, read(frames[:12]).items
    )


def test_corrupt_and_blank_frames_and_litter_are_skipped(frames, tmp_path):
    write_frames(tmp_path, [*frames[:10], 0 * frames[0], 0 * frames[0]])
    (tmp_path / "12.png").write_bytes((tmp_path / "1.png").read_bytes()[:60])
    for name in (".DS_Store", "._1.png", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"junk")
    samples = read(tmp_path)
    assert len(samples.items) == 10 and samples.dropped == {"blank": 2}
    assert len(samples.unreadable) == 1 and "12.png" in samples.unreadable[0]


def test_what_is_no_walk_is_named(frames, tmp_path):
    with pytest.raises(UnusableWalkError, match="blank"):
        read(0 * frames)
    with pytest.raises(UnusableWalkError, match="photograph"):
        read(write_frames(tmp_path / "photos", list(SimulatedWalk(0, 0, 0, "nm", 90, 8).video())))
    with pytest.raises(UnusableWalkError, match="one frame"):
        read(write_frames(tmp_path / "one", frames[:1]) / "0.png")
    with pytest.raises(UnusableWalkError, match="limit"):
        read(np.zeros((files.MAX_FRAMES + 1, 8, 8), "uint8"))


def test_a_huge_image_is_refused_unread(tmp_path):
    Image.new("1", (8000, 8000)).save(tmp_path / "0.png")
    with pytest.raises(UnusableWalkError, match="limit"):
        files.read_image(tmp_path / "0.png")


def test_a_gei_file_matches_the_gei_of_its_frames(frames, tmp_path):
    recipe = InputRecipe(kind="gei", height=128, width=128)
    path = write_gei(tmp_path / "walk.png", frames)
    padded = tmp_path / "padded.png"
    Image.fromarray(255 - np.pad(np.asarray(Image.open(path)), ((20, 9), (5, 60)))).save(padded)
    expected = recipe.samples(as_walk(frames)).items
    for source in (path, padded):
        assert difference(recipe.samples(as_walk(source)).items, expected) < 2


@pytest.mark.parametrize("view", [45, 90, 126])
@pytest.mark.parametrize("fps", [15, 25, 50])
def test_the_cycle_is_found(view, fps):
    walk = SimulatedWalk(5, 3, 0, "nm", view, frames=3 * fps, fps=fps)
    true = fps / _Shot(walk).person.gait.cadence
    aligned = align(walk.silhouettes()).frames
    assert cycle_length(aligned) == pytest.approx(true, rel=0.06)
    assert len(split_cycles(aligned)) == round(len(aligned) / true)


def test_standing_has_no_cycle_and_stays_whole(frames):
    standing = align(frames[[0] * 50]).frames
    assert cycle_length(standing) is None
    assert [len(span) for span in split_cycles(standing)] == [50]


def test_energy_images(frames):
    aligned = align(frames).frames
    np.testing.assert_allclose(gei(aligned), aligned.mean(axis=0), atol=0.5)
    phases = phase_images(aligned, 3)
    widths = (phases[56:] > 128).any(axis=0).nonzero()
    spans = [np.ptp(widths[0][widths[1] == stage]) for stage in (0, 2)]
    assert spans[0] < spans[1]
    assert difference(phase_images(aligned[::-1], 3), phases) < 0.1


def test_upright_undoes_a_lean(frames):
    aligned = align(frames).frames
    shear = np.array([[1, 0.2, -6.4], [0, 1, 0]])
    leaning = np.stack([cv2.warpAffine(frame, shear, (64, 64)) for frame in aligned])
    assert (
        difference(gei(upright(leaning)), gei(upright(aligned)))
        < difference(gei(leaning), gei(aligned)) / 5
    )
