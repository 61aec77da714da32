import numpy as np
import pytest
import torch
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.arrays import from_memory
from gsiqa.media.base import Preparation
from gsiqa.media.image import read_image

RGB = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)
GREY = RGB[..., 0]


def saved(tmp_path, image, name="a.png", preparation=None, **options):
    image.save(tmp_path / name, **options)
    return read_image(tmp_path / name, preparation or Preparation())


@pytest.mark.parametrize("name", ["a.png", "a.bmp", "a.tiff", "a.webp"])
def test_lossless_formats(tmp_path, name):
    assert (saved(tmp_path, Image.fromarray(RGB), name, lossless=True) == RGB).all()


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (GREY, "a.png"),
        (GREY.astype(np.uint16) * 257, "a.png"),
        (GREY.astype(np.uint16) * 257, "a.tiff"),
        (GREY.astype(np.float32) / 255, "a.tiff"),
    ],
)
def test_grey_of_any_depth(tmp_path, values, name):
    assert (saved(tmp_path, Image.fromarray(values), name) == GREY[..., None]).all()


def test_palette_with_a_transparent_entry(tmp_path):
    image = Image.fromarray(np.array([[0, 1]], np.uint8)).convert("P")
    image.putpalette([10, 20, 30, 200, 0, 0])
    pixels = saved(tmp_path, image, preparation=Preparation(background="white"), transparency=1)
    assert pixels.tolist() == [[[10, 20, 30], [255, 255, 255]]]


@pytest.mark.parametrize(("background", "shade"), [("black", 0), ("#808080", 128)])
def test_alpha_is_blended_over_the_background(tmp_path, background, shade):
    image = Image.fromarray(np.dstack([RGB, GREY]))
    alpha = GREY[..., None] / 255
    pixels = saved(tmp_path, image, preparation=Preparation(background=background))
    assert np.abs(pixels - (RGB * alpha + shade * (1 - alpha))).max() < 1


def test_exif_rotation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned a quarter clockwise
    assert (saved(tmp_path, Image.fromarray(RGB), exif=exif) == np.rot90(RGB, -1)).all()
    assert saved(tmp_path, Image.fromarray(RGB), "a.jpg", exif=exif).shape == (9, 6, 3)


@pytest.mark.parametrize(("resize", "shape"), [(12, (12, 18, 3)), ((4, 5), (4, 5, 3))])
def test_resize(tmp_path, resize, shape):
    assert saved(tmp_path, Image.fromarray(RGB), preparation=Preparation(resize)).shape == shape


@pytest.mark.parametrize(
    ("keep", "cause"), [(0, "it is empty"), (4, "not a PNG"), (90, "truncated")]
)
def test_broken_files_are_named(tmp_path, keep, cause):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes()[:keep])
    with pytest.raises(GsiqaError, match=rf"a\.png: .*{cause}"):
        read_image(tmp_path / "a.png", Preparation())


def test_an_image_past_the_limit_is_refused(tmp_path):
    with pytest.raises(GsiqaError, match="80 megapixels"):
        saved(tmp_path, Image.new("1", (9000, 9000)))


@pytest.mark.parametrize(
    "picture",
    [RGB, RGB / 255, Image.fromarray(RGB), torch.from_numpy(RGB / 255).permute(2, 0, 1)[None]],
)
def test_pictures_in_memory(picture):
    assert (from_memory(picture, Preparation()).pixels[0] == RGB).all()


@pytest.mark.parametrize(
    ("picture", "cause"),
    [(RGB.astype(float), "from 0 to 1"), (torch.zeros(6, 9, 3), "shape"), ([1], "give a path")],
)
def test_unclear_pictures_are_refused(picture, cause):
    with pytest.raises(GsiqaError, match=cause):
        from_memory(picture, Preparation())
