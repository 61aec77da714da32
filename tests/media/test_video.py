import multiprocessing
from importlib.util import find_spec

import av
import numpy as np
import pytest
from av.video.reformatter import VideoReformatter
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.opener import Opener
from gsiqa.media.video_index import read_index
from gsiqa.media.yuv import to_rgb
from tests.studies import write_video

READERS = [
    "pyav",
    pytest.param("decord", marks=pytest.mark.skipif(not find_spec("decord"), reason="no wheel")),
]
pytestmark = pytest.mark.filterwarnings("ignore:.*did not use these options")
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
    index = read_index(path)
    assert len(index.keyframes) == 3
    assert any(index.packet_times[k + 1] < index.packet_times[k] for k in index.keyframes)
    return path


def test_every_index_of_a_file_with_three_keyframes(three_keyframes):
    video = Opener().open(three_keyframes)
    with av.open(three_keyframes) as container:
        decoded = list(container.decode(video=0))
    for frame in decoded:
        read_index(three_keyframes).tags.mark(frame)
    plain = [to_rgb(frame, VideoReformatter()) for frame in decoded]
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
    "photos.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "full_range": True},
    **{f"h264.{end}": {"codec": "libx264", "pix_fmt": "yuv420p"} for end in ("ts", "flv", "nut")},
    "mpeg2.mpg": {"codec": "mpeg2video", "pix_fmt": "yuv420p"},
    "windows.wmv": {"codec": "wmv2", "pix_fmt": "yuv420p"},
    "vp9.ivf": {"codec": "libvpx-vp9", "pix_fmt": "yuv420p"},
}


@pytest.mark.parametrize("name", FORMATS)
def test_formats(tmp_path, name):
    options = dict(FORMATS[name])
    size = options.pop("size", (48, 96))
    write_video(tmp_path / name, numbered(20, *size), options={"crf": "10"}, **options)
    video = Opener().open(tmp_path / name)
    frames = list(video.frames([0, 7, 8, 19]))
    assert (len(video), [number_of(frame) for frame in frames]) == (20, [0, 7, 8, 19])
    assert frames[0].shape == (*size, 3)
    assert np.abs(frames[0][-8, 40] - np.array(COLOUR)).max() <= 4


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("turns", [0, 1, 2, 3])
@pytest.mark.parametrize(("hflip", "vflip"), [(False, False), (True, False), (False, True)])
def test_rotation_and_mirror_tags_are_applied(tmp_path, reader, turns, hflip, vflip):
    frames = np.random.default_rng(0).integers(256, size=(4, 22, 38, 3), dtype=np.uint8)
    turn = {"degrees": 90 * turns, "hflip": hflip, "vflip": vflip}
    write_video(tmp_path / "a.mp4", frames, "libx264rgb", "rgb24", {"crf": "0"}, **turn)
    shown = np.rot90(frames[2:], turns, (1, 2))[:, :: -1 if vflip else 1, :: -1 if hflip else 1]
    assert np.array_equal(
        list(Opener(reader=reader).open(tmp_path / "a.mp4").frames([2, 3])), shown
    )


@pytest.mark.parametrize("reader", READERS)
def test_frames_that_an_edit_list_cuts_are_not_counted(tmp_path, reader):
    write_video(tmp_path / "a.mp4", numbered(20), "libx264", "yuv420p", times=np.arange(20) - 5)
    try:
        video = Opener(reader=reader).open(tmp_path / "a.mp4")
        assert (len(video), [number_of(f) for f in video.frames([0, 14])]) == (15, [5, 19])
    except GsiqaError as error:
        assert reader == "decord" and "data.reader=pyav" in str(error)


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mkv", "ffv1", "bgra"),
        ("a.mkv", "ffv1", "yuva444p10le"),
        ("a.webm", "libvpx-vp9", "yuva420p"),
    ],
)
def test_alpha_gets_the_background(tmp_path, name, codec, pix_fmt):
    write_video(tmp_path / name, np.zeros((2, 16, 16, 4), np.uint8), codec, pix_fmt)
    (frame,) = Opener(background="white").open(tmp_path / name).frames([1])
    assert (frame == 255).all()


@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [
        *((f"a.{end}", "libx264", {}) for end in ("mp4", "mkv", "avi", "flv")),
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.y4m", "wrapped_avframe", {}),
        ("a.ivf", "libvpx", {}),
        ("a.webm", "libvpx", {}),
        ("a.webm", "libvpx", {"live": "1"}),
    ],
)
def test_a_truncated_or_empty_file_is_named(tmp_path, name, codec, muxer):
    frames = np.random.default_rng(0).integers(256, size=(40, 32, 32, 3), dtype=np.uint8)
    path = write_video(tmp_path / name, frames, codec, "yuv420p", {"crf": "5"}, muxer=muxer)
    whole = path.read_bytes()
    assert len(Opener().open(path)) == 40
    for share in (0, 0.02, 0.41, 0.6, 0.97):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(GsiqaError, match=rf"{name}: it (is|has) (empty|truncated|no)"):
            Opener().check(path)


def test_a_transport_stream_that_ends_within_a_packet_is_refused(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered(9), "libx264", "yuv420p")
    path.write_bytes(path.read_bytes()[:-101])
    with pytest.raises(GsiqaError, match="cut short"):
        Opener().open(path)


def test_a_browsers_recording_states_no_length_even_for_its_clusters(tmp_path):
    path = write_video(tmp_path / "a.webm", numbered(9), "libvpx", "yuv420p", muxer={"live": "1"})
    head, cluster, rest = path.read_bytes().partition(b"\x1f\x43\xb6\x75")
    whole = head + cluster + b"\xff" + rest[9 - rest[0].bit_length() :]
    path.write_bytes(whole)
    assert len(Opener().open(path)) == 9
    path.write_bytes(whole[:-3])
    with pytest.raises(GsiqaError, match="cut short"):
        Opener().open(path)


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
    (tmp_path / "frame12.exr").write_bytes(b"v/1\x01")
    with pytest.raises(GsiqaError, match=r"frame12\.exr: EXR is not read"):
        list(Opener().open(tmp_path).frames([12]))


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
