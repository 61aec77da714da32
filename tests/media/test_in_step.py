import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import gsiqa
from gsiqa.errors import GsiqaError
from gsiqa.media.base import InMemory
from gsiqa.media.paired import Paired
from tests.studies import write_video

RNG = np.random.default_rng(0)
SCENE = (128 + 6 * gaussian_filter(RNG.normal(0, 50, (64, 200, 3)), (2, 2, 0))).clip(0, 255)
PAN = np.stack([SCENE[:, x : x + 80] for x in range(40)]).astype(np.uint8)


def noisy(frames, spread):
    return np.random.default_rng(spread).normal(frames, spread).clip(0, 255).astype(np.uint8)


def first_frame(render, reference):
    return next(Paired(InMemory(render), InMemory(reference)).frames([0]))


@pytest.mark.parametrize("length", [4, 11, 30])
@pytest.mark.parametrize(
    ("shift", "said"), [(1, "one frame .* later"), (-1, "one frame .* earlier"), (2, "two frames")]
)
def test_a_shift_is_named_through_noise(length, shift, said):
    with pytest.raises(GsiqaError, match=said):
        first_frame(noisy(PAN[3 + shift :][:length], 15), PAN[3:][:length])


def test_a_frame_dropped_half_way_is_noticed():
    with pytest.raises(GsiqaError, match="one frame out of step"):
        first_frame(np.delete(PAN, 25, 0), PAN[:-1])


@pytest.mark.parametrize(
    ("render", "reference"),
    [
        pytest.param(noisy(PAN[[0] * 20], 3), noisy(PAN[[0] * 20], 9), id="static"),
        pytest.param(gaussian_filter(PAN, (2, 4, 4, 0)), PAN, id="blurred in time"),
        pytest.param(PAN[np.arange(40) // 2 * 2], PAN, id="half the rate"),
        pytest.param(PAN[np.arange(40) // 4 * 4], PAN, id="a quarter of the rate"),
        pytest.param(PAN[np.arange(40).clip(max=15)], PAN, id="frozen"),
        pytest.param(PAN[::-1], PAN, id="unrelated"),
        pytest.param(
            *(np.uint8([PAN[0] // 2 + 3 * t + lift for t in range(9)]) for lift in (0, 3)),
            id="fade",
        ),
    ],
)
def test_damage_is_no_shift(render, reference):
    assert (first_frame(render, reference) == np.dstack([render[0], reference[0]])).all()


@pytest.mark.parametrize("frames", [None, 1])
def test_only_the_late_one_of_two_heavily_compressed_videos_fails(tmp_path, frames):
    (tmp_path / "renders").mkdir()
    for name, pixels in (("in_step", PAN[1:]), ("late", PAN[:-1])):
        write_video(
            tmp_path / "renders" / f"{name}.mp4", pixels, "libx264", "yuv420p", {"crf": "40"}
        )
    reference = write_video(tmp_path / "reference.mkv", PAN[1:], "ffv1", "bgr0")
    with pytest.warns(UserWarning, match="1 of 2 rows failed"):
        table = gsiqa.score(tmp_path / "renders", "psnr", reference, frames=frames)
    assert table["psnr"][0] > 15 and "one frame out of step" in table["error"][1]
