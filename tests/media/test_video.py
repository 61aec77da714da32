import multiprocessing
from importlib.util import find_spec

import av
import numpy as np
import pytest
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Preparation
from gsiqa.media.opener import Opener
from tests.studies import write_video

READERS = [
    "pyav",
    pytest.param("decord", marks=pytest.mark.skipif(not find_spec("decord"), reason="no wheel")),
]
COLOUR = (200, 60, 30)


def numbered(count, height=48, width=96):
    """Each frame shows its number in binary along the top, over a patch of one colour."""
    frames = np.empty((count, height, width, 3), np.uint8)
    bits = np.arange(count)[:, None] >> (np.arange(width) * 10 // width) & 1
    frames[:, : height // 2] = (100 + 40 * bits)[:, None, :, None]
    frames[:, height // 2 :] = COLOUR
    return frames


def number_of(frame):
    columns = ((np.arange(10) + 0.5) * frame.shape[1] / 10).astype(int)
    return int((frame[8, columns, 1] > 120) @ (1 << np.arange(10)))


@pytest.fixture(scope="module")
def three_keyframes(tmp_path_factory):
    """x265's default open GOPs, in which frames before a keyframe are stored after it."""
    path = tmp_path_factory.mktemp("video") / "open_gop.mp4"
    write_video(path, numbered(110), "libx265", "yuv420p", {"x265-params": "keyint=42:scenecut=0"})
    index = Opener().open(path).index
    assert len(index.keyframes) == 3
    assert any(index.packet_times[k + 1] < index.packet_times[k] for k in index.keyframes)
    return path


@pytest.mark.parametrize("reader", READERS)
def test_every_index_of_a_file_with_three_keyframes(three_keyframes, reader):
    video = Opener(reader=reader).open(three_keyframes)
    with av.open(three_keyframes) as container:
        plain = [f.to_ndarray(format="rgb24", threads=1) for f in container.decode(video=0)]
    assert len(video) == 110
    for index in range(110):
        (frame,) = video.frames([index])
        assert number_of(frame) == index
        assert (frame == plain[index]).all()


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("threads", [1, 3])
def test_any_set_of_indices(three_keyframes, reader, threads):
    video, rng = (
        Opener(reader=reader, threads=threads).open(three_keyframes),
        np.random.default_rng(0),
    )
    for count in (2, 2, 2, 3, 3, 5, 9, 30, 110):
        indices = sorted(rng.choice(110, count, replace=False).tolist())
        assert [number_of(frame) for frame in video.frames(indices)] == indices


FORMATS = {
    "odd_444.mp4": {"codec": "libx265", "pix_fmt": "yuv444p", "size": (49, 97)},
    "planar_rgb.mp4": {"codec": "libx265", "pix_fmt": "gbrp", "size": (49, 97)},
    "ten_bit.mp4": {"codec": "libx265", "pix_fmt": "yuv420p10le"},
    "full_range.mp4": {"codec": "libx265", "pix_fmt": "yuv420p", "full_range": True},
    "variable.mp4": {"codec": "libx264", "pix_fmt": "yuv420p", "times": np.arange(20) ** 2},
    "variable.mkv": {"codec": "libx264", "pix_fmt": "yuv420p", "times": np.arange(20) ** 2},
    "reordered.avi": {"codec": "libx264", "pix_fmt": "yuv420p"},
    "vp9.webm": {"codec": "libvpx-vp9", "pix_fmt": "yuv420p"},
    "vp8.webm": {"codec": "libvpx", "pix_fmt": "yuv420p"},
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("name", FORMATS)
def test_formats(tmp_path, name, reader):
    options = dict(FORMATS[name])
    size = options.pop("size", (48, 96))
    write_video(tmp_path / name, numbered(20, *size), options={"crf": "10"}, **options)
    video = Opener(reader=reader).open(tmp_path / name)
    frames = list(video.frames([0, 7, 8, 19]))
    assert (len(video), [number_of(frame) for frame in frames]) == (20, [0, 7, 8, 19])
    assert frames[0].shape == (*size, 3)
    assert np.abs(frames[0][-8, 40] - np.array(COLOUR)).max() <= 4


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("size", [(48, 96), (122, 202)])
def test_rotation_tags_are_applied(tmp_path, reader, turns, size):
    frames = numbered(4, *size)
    write_video(
        tmp_path / "a.mp4", frames, "libx264rgb", "rgb24", {"crf": "0"}, rotation=90 * turns
    )
    (frame,) = Opener(reader=reader).open(tmp_path / "a.mp4").frames([3])
    assert np.array_equal(frame, np.rot90(frames[3], turns))


@pytest.mark.parametrize("reader", READERS)
def test_frames_that_an_edit_list_cuts_are_not_counted(tmp_path, reader):
    write_video(tmp_path / "a.mp4", numbered(20), "libx264", "yuv420p", times=np.arange(20) - 5)
    try:
        video = Opener(reader=reader).open(tmp_path / "a.mp4")
        assert (len(video), [number_of(f) for f in video.frames([0, 14])]) == (15, [5, 19])
    except GsiqaError as error:
        assert reader == "decord" and "data.reader=pyav" in str(error)


def test_alpha_gets_the_background(tmp_path):
    write_video(tmp_path / "a.mkv", np.zeros((2, 16, 16, 4), np.uint8), "ffv1", "bgra")
    (frame,) = Opener(Preparation(background="white")).open(tmp_path / "a.mkv").frames([1])
    assert (frame == 255).all()


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("share", [0, 0.02, 0.6, 0.97])
@pytest.mark.parametrize(
    ("name", "muxer"),
    [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})],
)
def test_a_truncated_or_empty_file_is_named(tmp_path, name, muxer, share, reader):
    frames = np.random.default_rng(0).integers(256, size=(60, 32, 32, 3), dtype=np.uint8)
    path = write_video(tmp_path / name, frames, "libx264", "yuv420p", {"crf": "5"}, muxer=muxer)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(GsiqaError, match=rf"{name}: it (is|has) (empty|truncated|no)"):
        Opener(reader=reader).check(path)


def test_a_list_of_other_files_is_not_followed(tmp_path, three_keyframes):
    (tmp_path / "real.mp4").write_bytes(three_keyframes.read_bytes())
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(GsiqaError, match=r"a\.mp4"):
        Opener().check(tmp_path / "a.mp4")


def test_a_folder_is_read_in_natural_order(tmp_path):
    for number, frame in enumerate(numbered(12)):
        Image.fromarray(frame).save(tmp_path / f"frame{number}.png")
    (tmp_path / "._frame1.png").write_text("left by macOS")
    video = Opener(threads=2).open(tmp_path)
    assert [number_of(frame) for frame in video.frames(range(12))] == list(range(12))

    Image.new("RGB", (8, 8)).save(tmp_path / "frame5.png")
    with pytest.raises(GsiqaError, match=r"frame5\.png is not the size"):
        list(video.frames([0, 5]))


def _read_one(path, reader):
    assert number_of(next(Opener(reader=reader).open(path).frames([50]))) == 50


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="cannot fork")
@pytest.mark.parametrize("reader", READERS)
def test_a_worker_forked_after_threaded_decoding_does_not_hang(three_keyframes, reader):
    list(Opener(reader=reader, threads=3).open(three_keyframes).frames([3, 60]))
    child = multiprocessing.get_context("fork").Process(
        target=_read_one, args=(three_keyframes, reader)
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
