"""The rating page in real browsers, judged by what is on their screen and on the disk."""

import io
from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.media.encode import write_x265
from gsiqa.study.rating.pairs import CONTROLS, GAP, LEAST_WIDTH, SURROUND
from tests.rating import serving
from tests.study import browsers

IDLE = "!document.body.ariaBusy"
CAN_VOTE = f"{IDLE} && !document.getElementById('scale').disabled"
PROBLEM = "document.getElementById('problem').textContent"
SIDES = np.random.default_rng(0).integers(0, 100, (2, 45, 61, 3), dtype=np.uint8)
SIDES[..., 0] = 255


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def windows(request, tmp_path_factory):
    """Two, which the tests share, since a new one takes a second."""
    with getattr(browsers, request.param)(tmp_path_factory.mktemp("browser")) as new_window:
        yield new_window(), new_window()


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for name in ("reference", "a", "b", "c"):
        Image.fromarray(SIDES[int(name != "reference")]).save(folder / f"{name}.png")
    (folder / "t.csv").write_text("path,reference\na,reference\nb,reference\nc,reference\n")
    return folder / "t.csv"


@pytest.fixture(scope="module")
def server(pictures):
    with serving(pictures, "--practice", "0") as url:
        yield url


@pytest.fixture
def url(server, pictures, windows):
    yield server
    for window in windows:
        window.open("about:blank")
    for file in pictures.parent.glob("votes/*.csv"):
        file.unlink()


def saved(table):
    files = [pd.read_csv(file) for file in table.parent.glob("votes/*.csv")]
    return {votes["rater"][0]: votes["vote"].tolist() for votes in files}


def press(window, *keys):
    """Gives the screen on which the page comes to rest."""
    window.press(*keys)
    window.wait(IDLE)
    return window.value("document.body.dataset.screen")


def enter(window, name, url=None):
    if url:
        window.open(url)
    window.fill("#rater", name)
    return press(window, "Enter")


def begin(window, name, url=None):
    enter(window, name, url)
    window.wait("document.body.dataset.screen === 'pause'")
    assert press(window, "Enter") == "test"


def text(window):
    return window.value("document.body.innerText")


def on_screen(window):
    """What stands out from the grey."""
    shot = np.asarray(Image.open(io.BytesIO(window.screenshot())).convert("RGB")).astype(int)
    coloured = np.ptp(shot, axis=2) > 130
    rows, columns = (np.flatnonzero(coloured.sum(axis) > 30) for axis in (1, 0))
    return shot[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def test_pictures_are_pixel_exact_on_a_scaled_screen_and_keys_vote(windows, url, pictures):
    window = windows[0]
    begin(window, "Ana", url)
    assert window.value("devicePixelRatio") == browsers.SCALE
    expected = np.hstack([SIDES[0], np.full((45, GAP, 3), SURROUND), SIDES[1]])
    assert np.array_equal(on_screen(window), expected)
    window.value(f"document.body.style.width = '{LEAST_WIDTH}px'")
    heights = [
        window.value(f"document.querySelector('{e}').offsetHeight") for e in ("#vote", ".sides")
    ]
    assert sum(heights) == CONTROLS
    # On a French keyboard, each digit takes Shift.
    assert press(window, "Enter", "1", "Shift", "0", "Enter") == "test"
    assert press(window, "3", "ArrowRight", "Enter") == "test"
    assert press(window, "0", "Enter") == "done"
    assert saved(pictures) == {"Ana": [10, 4, 0]}
    assert enter(window, "ana", url) == "welcome"
    window.wait(f"{PROBLEM}.includes('has finished')")


def test_two_raters_at_once_cannot_share_a_name_and_each_can_come_back(windows, url, pictures):
    first, second = windows
    begin(first, "रीना", url)
    assert enter(second, "रीना", url) == "welcome" and "name is in use" in text(second)
    begin(second, "रानी")
    for window, grade in ((first, "1"), (second, "9"), (second, "8"), (first, "2")):
        assert press(window, grade, "Enter") == "test"
    assert saved(pictures) == {"रीना": [1, 2], "रानी": [9, 8]}
    # One leaves and the other reloads, and each goes on in the other's window.
    first.open("about:blank")
    second.open(url)
    enter(second, "रीना")
    second.wait("document.body.innerText.includes('2 vote(s) saved')")
    assert press(second, "Enter") == "test" and press(second, "3", "Enter") == "done"
    begin(first, "रानी", url)
    assert press(first, "7", "Enter") == "done"
    assert saved(pictures) == {"रीना": [1, 2, 3], "रानी": [9, 8, 7]}


def test_a_lost_reply_costs_no_vote_and_a_deleted_file_stays_deleted(windows, url, pictures):
    window = windows[0]
    begin(window, "Bo", url)
    lose_one_reply = """void (window.fetch = ((real) => async (path, options) => {
        const response = await real(path, options);
        if (path !== 'vote' || window.lost) return response;
        window.lost = true;
        throw new TypeError();
    })(window.fetch))"""
    window.value(lose_one_reply)
    assert press(window, "6", "Enter") == "test" and "2 of 3" in text(window)
    assert window.value("window.lost") and saved(pictures) == {"Bo": [6]}
    (pictures.parent / "votes" / "bo.csv").unlink()
    assert press(window, "7", "Enter") == "pause" and "was not saved" in text(window)
    assert saved(pictures) == {}
    assert press(window, "Enter") == "test" and "1 of 3" in text(window)


def test_a_vote_waits_for_a_server_that_is_started_anew(windows, pictures, tmp_path):
    window, arguments = windows[0], [pictures, "--practice", "0", "--votes", tmp_path / "votes"]
    with serving(*arguments) as url:
        begin(window, "Cy", url)
        press(window, "4", "Enter")
    window.press("5", "Enter")
    window.wait(f"{PROBLEM}.includes('does not answer')")
    assert "2 of 3" in text(window)
    with serving(*arguments, port=urlsplit(url).port):
        window.wait(CAN_VOTE)
        assert "3 of 3" in text(window) and not window.value(PROBLEM)
        window.open("about:blank")
    assert saved(tmp_path / "t.csv") == {"Cy": [4, 5]}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """The widest of the video benchmark, and one of an odd size."""
    with ExitStack() as servers:
        found = []
        for shape in ((6, 876, 1600, 3), (6, 35, 65, 3)):
            folder = tmp_path_factory.mktemp("videos")
            for name, colour in (("reference", (200, 40, 90)), ("a", (30, 180, 40))):
                write_x265(folder / f"{name}.mp4", np.full(shape, colour, np.uint8), "ultrafast")
            (table := folder / "t.csv").write_text("path,reference\na,reference\n")
            found.append((table, servers.enter_context(serving(table, "--practice", "0"))))
        yield found


def test_a_full_size_video_plays_unshrunk_and_enter_on_play_again_replays(windows, videos):
    (table, url), window = videos[0], windows[0]
    begin(window, name := type(window).__name__, url)
    window.wait(CAN_VOTE)
    video = "document.querySelector('video')"
    size = window.value(
        f"(({{ width, height }}) => [width, height])({video}.getBoundingClientRect())"
    )
    assert np.multiply(size, browsers.SCALE) == pytest.approx([2 * 1600 + GAP, 876], abs=0.1)
    assert "larger than this window" in text(window)
    window.value(f"void (window.plays = 0, {video}.onplay = () => window.plays++)")
    window.press("3")
    window.click("#replay")
    window.wait(f"window.plays === 1 && {video}.ended")
    assert press(window, "Enter") == "test"
    window.wait("window.plays === 2")
    assert name not in saved(table) and press(window, "2", "Enter") == "done"
    row = pd.read_csv(table.parent / "votes" / f"{name.lower()}.csv").iloc[0]
    assert row[["vote", "fits", "cast_by"]].tolist() == [2, "no", "script"]


def test_an_odd_sized_video_shows_its_colours_and_must_end_before_the_vote(windows, videos):
    (table, url), window = videos[1], windows[0]
    assert enter(window, name := type(window).__name__, url) == "pause"
    # Held on its first frame, however slow this machine is.
    window.value("void (HTMLVideoElement.prototype.play = async () => {})")
    assert press(window, "Enter") == "test"
    shown = on_screen(window)
    assert shown.shape == (35, 2 * 65 + GAP, 3)
    assert abs(shown[:, :65] - (200, 40, 90)).max() <= 4
    assert abs(shown[:, -65:] - (30, 180, 40)).max() <= 4
    window.press("7")
    assert not window.value("document.querySelector('#scale :checked')")
    window.value("delete HTMLVideoElement.prototype.play")
    window.press("1", "r")
    window.wait(CAN_VOTE)
    assert press(window, "2", "Enter") == "done" and saved(table)[name] == [2]
