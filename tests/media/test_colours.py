"""Videos' samples against the formulas of ITU-T H.273."""

import numpy as np
import pytest
from PIL import Image

import gsiqa
from gsiqa.media.opener import Opener
from gsiqa.media.stimulus import Stimulus
from tests.studies import write_samples

WEIGHTS = {1: (0.2126, 0.0722), 5: (0.299, 0.114), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
LIMITED, FULL = 1, 2


def by_the_standard(y, u, v, bits=8, matrix=5, levels=LIMITED):
    if levels == FULL:
        y, u, v = y / (2**bits - 1), *((c - 2 ** (bits - 1)) / (2**bits - 1) for c in (u, v))
    else:
        y, u, v = (
            (y / 2 ** (bits - 8) - 16) / 219,
            *((c / 2 ** (bits - 8) - 128) / 224 for c in (u, v)),
        )
    kr, kb = WEIGHTS[matrix]
    red, blue = y + 2 * (1 - kr) * v, y + 2 * (1 - kb) * u
    return 255 * np.dstack([red, (y - kr * red - kb * blue) / (1 - kr - kb), blue]).clip(0, 1)


def samples(count=2):
    rng = np.random.default_rng(0)
    return [
        [rng.integers(90, 170, size) for size in ((48, 64), (24, 32), (24, 32))]
        for _ in range(count)
    ]


def largest_difference(render, reference):
    (both,) = Opener().pair(Stimulus(render, reference)).frames([1])
    return np.abs(both[..., :3] - both[..., 3:].astype(int)).max()


@pytest.mark.parametrize("levels", [LIMITED, FULL])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("subsampling", ["420", "422", "444"])
def test_every_sample_is_exact_to_rounding(tmp_path, subsampling, bits, levels):
    rng, pix_fmt = np.random.default_rng(bits), f"yuv{subsampling}p{f'{bits}le' * (bits > 8)}"
    chroma = (17, 23) if subsampling == "444" else ()
    frames = [
        [rng.integers(2**bits, size=size) for size in ((17, 23), chroma, chroma)] for _ in range(4)
    ]
    for matrix in WEIGHTS:
        path = tmp_path / f"{matrix}.mkv"
        write_samples(path, frames, pix_fmt, colorspace=matrix, color_range=levels)
        for planes, found in zip(frames, Opener().open(path).frames(range(4)), strict=True):
            assert np.abs(found - by_the_standard(*planes, bits, matrix, levels)).max() < 0.501


@pytest.mark.parametrize(("siting", "offset"), [(1, 0), (2, 0.5)])
def test_chroma_lies_where_its_tag_says(tmp_path, siting, offset):
    y, ramp = np.full((16, 32), 120), 80 + 6 * np.arange(16)
    write_samples(tmp_path / "a.mkv", [[y, ramp, 128]], "yuv420p", chroma_sample_location=siting)
    (found,) = Opener().open(tmp_path / "a.mkv").frames([0])
    exact = by_the_standard(y, 80 + 3 * (np.arange(32) - offset), np.array(128))
    assert np.abs(found - exact)[:, 4:-4].max() < 1


@pytest.mark.parametrize("bits", [8, 10, 16])
@pytest.mark.parametrize(("layout", "order"), [("gbrp", [2, 0, 1]), ("gray", [0, 0, 0])])
def test_rgb_and_grey_of_any_depth(tmp_path, layout, order, bits):
    planes = np.random.default_rng(0).integers(2**bits, size=(len(set(order)), 16, 16))
    path = tmp_path / "a.nut"
    write_samples(path, [planes], layout + f"{bits}le" * (bits > 8), "rawvideo")
    (found,) = Opener().open(path).frames([0])
    assert np.abs(found - np.dstack(planes[order]) * 255 / (2**bits - 1)).max() < 0.51


@pytest.mark.parametrize("tags", [{"colorspace": 1}, {"colorspace": 9, "color_range": FULL}])
def test_the_same_samples_are_identical_in_any_file(tmp_path, tags):
    original = write_samples(tmp_path / "original.mp4", samples(), "yuv420p", "libx264", **tags)
    copies = [
        write_samples(tmp_path / "untagged.mkv", samples(), "yuv420p"),
        write_samples(tmp_path / "untagged.y4m", samples(), "yuv420p", "wrapped_avframe"),
    ]
    if "color_range" not in tags:
        deep = [[4 * plane for plane in planes] for planes in samples()]
        copies.append(write_samples(tmp_path / "deep.mkv", deep, "yuv420p10le"))
    vmaf = gsiqa.load("vmaf")
    for copy in copies:
        assert largest_difference(copy, original) == largest_difference(original, copy) == 0
        assert vmaf(copy, original) == vmaf(original, copy) == vmaf(original, original)


def test_an_untagged_video_does_not_borrow_a_matrix_that_it_was_not_made_with(tmp_path):
    rgb = np.random.default_rng(0).integers(256, size=(3, 16, 16)) / 255
    for name, matrix, tags in (("render", 5, {}), ("reference", 1, {"colorspace": 1})):
        kr, kb = WEIGHTS[matrix]
        y = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2]
        u, v = (rgb[2] - y) / (2 - 2 * kb), (rgb[0] - y) / (2 - 2 * kr)
        planes = np.round(4 * np.array([16 + 219 * y, 128 + 224 * u, 128 + 224 * v]))
        write_samples(tmp_path / f"{name}.mkv", [planes] * 2, "yuv444p10le", **tags)
    assert largest_difference(tmp_path / "render.mkv", tmp_path / "reference.mkv") <= 1


@pytest.mark.parametrize("matrix", [1, 5])
def test_an_untagged_video_is_read_as_the_frames_beside_it_show(tmp_path, matrix):
    planes = np.random.default_rng(0).integers(70, 190, size=(3, 16, 16))
    video = write_samples(tmp_path / "a.mkv", [planes] * 2, "yuv444p")
    (tmp_path / "frames").mkdir()
    pixels = by_the_standard(*planes, matrix=matrix).round().astype(np.uint8)
    for number in range(2):
        Image.fromarray(pixels).save(tmp_path / "frames" / f"{number}.png")
    assert largest_difference(video, tmp_path / "frames") == 0
