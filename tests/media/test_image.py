import numpy as np
import pytest
import tifffile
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


@pytest.mark.parametrize(
    "name", ["a.png", "a.bmp", "a.tiff", "a.webp", "a.ppm", "a.jp2", "a.qoi", "a.tga"]
)
def test_lossless_formats(tmp_path, name):
    assert (saved(tmp_path, Image.fromarray(RGB), name, lossless=True) == RGB).all()


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (GREY, "a.png"),
        (GREY.astype(np.uint16) * 257, "a.png"),
        (GREY.astype(np.uint16) * 257, "a.tiff"),
        (GREY.astype(np.uint16) * 257, "a.pgm"),
        (GREY.astype(np.float32) / 255, "a.tiff"),
        (GREY.astype(np.float32) / 255, "a.pfm"),
    ],
)
def test_grey_of_any_depth(tmp_path, values, name):
    assert (saved(tmp_path, Image.fromarray(values), name) == GREY[..., None]).all()


def test_avif(tmp_path):
    pixels = saved(tmp_path, Image.fromarray(RGB), "a.avif", quality=100, subsampling="4:4:4")
    assert np.abs(pixels - RGB.astype(int)).max() <= 3


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("layout", ["minisblack", "miniswhite", "rgb", "planes"])
def test_a_tiff_of_any_type_is_read_rightly_or_refused(tmp_path, layout, order, compression):
    colour, read = layout in ("rgb", "planes"), set()
    shown = RGB if colour else GREY
    for name in ("u1", "u2", "u4", "i1", "i2", "i4", "f2", "f4", "f8"):
        levels = 255 - shown if layout == "miniswhite" else shown
        values = (levels / 255 * (1 if name[0] == "f" else np.iinfo(name).max)).astype(name)
        tifffile.imwrite(
            tmp_path / "a.tif",
            np.moveaxis(values, 2, 0) if layout == "planes" else values,
            photometric="rgb" if colour else layout,
            planarconfig="separate" if layout == "planes" else None,
            byteorder=order,
            compression=compression,
        )
        try:
            pixels = read_image(tmp_path / "a.tif", Preparation())
            assert np.abs(pixels - np.atleast_3d(shown).astype(int)).max() <= 1, name
            read.add(name)
        except GsiqaError as error:
            assert "a.tif" in str(error)
    assert read >= ({"u1", "u2"} if layout in ("minisblack", "rgb") else {"u1"})


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp", "a.tiff"])
def test_an_animation_is_not_taken_for_its_first_frame(tmp_path, name):
    with pytest.raises(GsiqaError, match="several pictures"):
        saved(tmp_path, Image.fromarray(RGB), name, append_images=[Image.fromarray(255 - RGB)])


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
    assert (from_memory(picture).pixels[0] == RGB).all()


@pytest.mark.parametrize(
    ("picture", "cause"),
    [(RGB.astype(float), "from 0 to 1"), (torch.zeros(6, 9, 3), "shape"), ([1], "give a path")],
)
def test_unclear_pictures_are_refused(picture, cause):
    with pytest.raises(GsiqaError, match=cause):
        from_memory(picture)
