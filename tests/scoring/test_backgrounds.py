import numpy as np
import pytest
from PIL import Image

import gsiqa
from gsiqa.errors import GsiqaError
from gsiqa.media.base import Preparation
from gsiqa.media.cache import ArrayCache
from gsiqa.media.opener import Opener
from gsiqa.media.stimulus import Stimulus
from gsiqa.scoring.scorers.job import run_job
from tests.studies import write_video

COLOURS = np.random.default_rng(0).integers(256, size=(64, 64, 3))
DISC = (255 * (20 - np.hypot(*np.mgrid[-32:32, -32:32])).clip(0, 3) / 3).round()
WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def transparent(alpha=DISC):
    return np.dstack([COLOURS, np.broadcast_to(alpha, DISC.shape)]).astype(np.uint8)


def over(colour, alpha=DISC):
    opacity = np.broadcast_to(alpha, DISC.shape)[..., None] / 255
    return (COLOURS * opacity + np.array(colour) * (1 - opacity)).round().astype(np.uint8)


def save(path, pixels):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


@pytest.fixture
def compared(tmp_path):
    def compared(render, reference, opener=None, name="render.png", **stated):
        files = save(tmp_path / name, render), save(tmp_path / "reference.png", reference)
        (both,) = (opener or Opener()).pair(Stimulus(*files, **stated)).frames([0])
        return both[..., :3].astype(int), both[..., 3:].astype(int)

    return compared


@pytest.mark.parametrize("alpha", [DISC, DISC.clip(min=100), 200, 254, 255])
def test_a_perfect_render_on_any_colour_equals_its_reference(compared, alpha):
    for colour in [
        WHITE,
        BLACK,
        (250, 252, 3),
        *np.random.default_rng(1).integers(256, size=(5, 3)),
    ]:
        render, reference = compared(over(colour, alpha), transparent(alpha))
        assert np.abs(render - reference).max() <= (0 if alpha is DISC else 1)


@pytest.mark.parametrize("name", ["render.png", "render.jpg"])
@pytest.mark.parametrize("colour", [WHITE, BLACK, (0, 255, 0), (90, 120, 200)])
def test_noise_haze_and_floaters_do_not_hide_the_background(compared, colour, name):
    render = np.random.default_rng(0).normal(0.99 * over(colour) + 1.2, 6)
    render[:16] = (200, 40, 90)
    _, reference = compared(render.clip(0, 255).astype(np.uint8), transparent(), name=name)
    assert np.abs(reference - over(colour)).max() <= (0 if colour in (WHITE, BLACK) else 2)


@pytest.mark.parametrize(
    "behind",
    [COLOURS[::-1], np.linspace(90, 200, 64)[:, None, None], 255 * (np.arange(64) < 32)[:, None]],
)
def test_a_background_that_cannot_be_told_must_be_named(compared, tmp_path, behind):
    with pytest.raises(GsiqaError, match=r"reference\.png.*--background.*data\.background"):
        compared(over(behind), transparent())
    with pytest.raises(GsiqaError, match="--background"):
        Opener().check(Stimulus(tmp_path / "render.png", tmp_path / "reference.png"))
    assert (
        compared(over(behind), transparent(), Opener(background="black"))[1] == over(BLACK)
    ).all()


def test_the_user_overrules_the_tool_which_overrules_the_render_and_a_checkpoint(
    compared, tmp_path
):
    cache, pair = ArrayCache(tmp_path / "cache", 1e6), (over(WHITE), transparent())
    for chosen, stated, found in [
        (None, None, WHITE),
        (None, "red", (255, 0, 0)),
        ("black", "red", BLACK),
    ]:
        opener = Opener(Preparation(background="blue"), cache, background=chosen)
        assert (compared(*pair, opener, background=stated)[1] == over(found)).all()


def test_transparent_renders(compared):
    assert all((side == over(BLACK)).all() for side in compared(transparent(), transparent()))
    assert (compared(transparent(), over(WHITE))[0] == over(WHITE)).all()
    opaque = np.dstack([over(WHITE), np.full_like(DISC, 255, np.uint8)])
    assert (compared(opaque, transparent())[1] == over(WHITE)).all()
    # A hole stays a fault, however plain the photograph's wall behind it.
    wall = np.random.default_rng(0).normal(180, 3, COLOURS.shape)
    assert (compared(transparent(), over(wall))[0] == over(BLACK)).all()


def test_each_render_of_one_reference_has_its_own_background(tmp_path):
    for number, colour in enumerate([WHITE, BLACK, (9, 99, 199)]):
        save(tmp_path / "renders" / f"{number}.png", over(colour))
    table = gsiqa.score(tmp_path / "renders", "psnr", save(tmp_path / "gt.png", transparent()))
    assert table["psnr"].tolist() == [100] * 3
    assert gsiqa.load("psnr")(over(WHITE), transparent()) == 100


def test_frame_folders_and_videos(tmp_path):
    alphas = [255, DISC, DISC.T.clip(min=9)]
    for number, alpha in enumerate(alphas):
        save(tmp_path / "gt" / f"{number}.png", transparent(alpha))
    clear = write_video(tmp_path / "gt.mkv", list(map(transparent, alphas)), "ffv1", "bgra")
    render = write_video(tmp_path / "a.mkv", [over(WHITE, a) for a in alphas], "ffv1", "bgr0")
    assert [gsiqa.load("psnr")(render, other) for other in (tmp_path / "gt", clear)] == [100] * 2


def test_a_mask_blackens_both_sides_of_a_comparison_and_nothing_else(tmp_path, metric):
    mask = np.where(DISC > 0, 255, 0).astype(np.uint8)
    files = save(tmp_path / "a.png", over(WHITE) // 2), save(tmp_path / "gt.png", over(BLACK))
    stimulus = Stimulus(*files, mask=save(tmp_path / "mask.png", mask))
    ((psnr, blind),) = run_job([gsiqa.load("psnr"), metric("brisque")], [stimulus])
    error = np.square((over(WHITE) // 2 / 255 - over(BLACK) / 255) * mask[..., None] / 255).mean()
    assert psnr["score"] == pytest.approx(-10 * np.log10(error), abs=1e-4)
    assert blind["score"] == metric("brisque")(files[0])
    save(stimulus.mask, mask[1:])
    assert "mask.png is not the size" in run_job([gsiqa.load("psnr")], [stimulus])[0][0]["error"]
