"""The rating page in a real browser, judged by what is on its screen."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from examples.scripted_raters import LOOK, headless_browser
from gsiqa.media.encode import write_x265
from gsiqa.study.rating.pairs import GAP, SURROUND
from tests.rating import needs_browser, serving

pytestmark = needs_browser


@pytest.fixture(scope="module")
def browser():
    # A scaled screen, on which a page's pixel is not the monitor's. Emulating one would resample.
    with headless_browser("--force-device-scale-factor=1.5", "--window-size=801,641") as started:
        yield started


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.evaluate(LOOK, GAP)[0]


def start(browser, url):
    page = browser.new_page(no_viewport=True)
    page.goto(url)
    assert page.evaluate("devicePixelRatio") == 1.5
    page.fill("#rater", "script")
    assert press(page, "Enter") == "pause"
    return page


def on_screen(page):
    """What stands out from the grey in the middle of the window."""
    shot = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB")).astype(int)
    rows, columns = np.nonzero(np.ptp(shot, axis=2) > 60)
    return shot[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def test_pictures_are_pixel_exact_on_a_scaled_screen_and_keys_vote(browser, tmp_path):
    sides = np.random.default_rng(0).integers(0, 100, (2, 45, 61, 3), dtype=np.uint8)
    sides[..., 0] = 255
    for name, side in (("reference", sides[0]), ("a", sides[1]), ("b", sides[1])):
        Image.fromarray(side).save(tmp_path / f"{name}.png")
    (tmp_path / "t.csv").write_text("path,reference\na,reference\nb,reference\n")
    expected = np.hstack([sides[0], np.full((45, GAP, 3), SURROUND), sides[1]])
    with serving(tmp_path / "t.csv", "--practice", "0") as url:
        for keys, then in (("10", "test"), (["3", "ArrowRight"], "done")):
            page = start(browser, url)
            assert press(page, "Enter") == "test"
            assert np.array_equal(on_screen(page), expected)
            assert press(page, "Enter", *keys, "Enter") == then
    votes = pd.read_csv(tmp_path / "votes" / "script.csv")
    assert votes["vote"].tolist() == [10, 4] and set(votes["cast_by"]) == {"script"}


def test_an_odd_sized_x265_video_plays_in_its_colours_before_the_vote(browser, tmp_path):
    for name, colour in (("reference", (200, 40, 90)), ("a", (30, 180, 60))):
        write_x265(tmp_path / f"{name}.mp4", np.full((20, 35, 65, 3), colour, np.uint8))
    (tmp_path / "t.csv").write_text("path,reference\na,reference\n")
    with serving(tmp_path / "t.csv", "--practice", "0") as url:
        page = start(browser, url)
        # Held on its first frame, however slow this machine is.
        page.evaluate("() => { HTMLVideoElement.prototype.play = async () => {}; }")
        page.keyboard.press("Enter")
        page.locator("video").wait_for()
        shown = on_screen(page)
        assert shown.shape == (35, 2 * 65 + GAP, 3)
        assert abs(shown[:, :65] - (200, 40, 90)).max() <= 4
        assert abs(shown[:, -65:] - (30, 180, 60)).max() <= 4
        page.keyboard.press("7")
        assert not page.locator("#scale :checked").count()
        page.evaluate("delete HTMLVideoElement.prototype.play")
        assert press(page, "r") == "test" and press(page, "2", "Enter") == "done"
    assert pd.read_csv(tmp_path / "votes" / "script.csv")["vote"].tolist() == [2]
