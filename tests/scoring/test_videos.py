"""Metrics over videos, and the work that one job shares."""

import shutil
from collections import Counter

import numpy as np
import pytest

import gsiqa
from gsiqa.media import prefetch
from gsiqa.media.video import PyAvVideo
from gsiqa.scoring.metrics import deep_features
from gsiqa.scoring.scorers import frames
from tests.scoring.pictures import damaged, save, scene
from tests.studies import write_video

CLEAN = np.stack([np.roll(scene(), 3 * step, 1) for step in range(5)])
SPOILT = np.stack([damaged(frame, 2) for frame in CLEAN])


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "renders").mkdir()
    for level in (1, 2, 3):
        pixels = [damaged(frame, level) for frame in CLEAN]
        write_video(tmp_path / "renders" / f"{level}.mkv", pixels, "ffv1", "bgr0")
    return tmp_path / "renders", write_video(tmp_path / "clean.mkv", CLEAN, "ffv1", "bgr0")


def counted(monkeypatch, owner, name, key):
    counts, original = Counter(), getattr(owner, name)

    def counting(*arguments):
        counts[key(*arguments)] += 1
        return original(*arguments)

    monkeypatch.setattr(owner, name, counting)
    return counts


@pytest.mark.parametrize(
    ("pix_fmt", "ffmpeg"), [("yuv420p", 78.547278), ("yuv444p10le", 78.602768)]
)
def test_vmaf_equals_ffmpeg(metric, tmp_path, pix_fmt, ffmpeg):
    """The values are those of `ffmpeg -i a -i b -lavfi libvmaf`, version 9.0.2."""
    a, b = (
        write_video(tmp_path / f"{n}.mkv", f, "ffv1", pix_fmt)
        for n, f in enumerate([SPOILT, CLEAN])
    )
    assert metric("vmaf")(a, b) == pytest.approx(ffmpeg, abs=0.01)
    assert metric("vmaf")(SPOILT[0], CLEAN[0]) == pytest.approx(65.938456, abs=0.01)


def test_a_video_scores_the_mean_of_its_frames_in_any_form(metric, videos, tmp_path):
    for number, frame in enumerate(SPOILT):
        save(tmp_path / "frames" / f"{number + 8}.png", frame)
    each = [metric("ssim")(*pair) for pair in zip(SPOILT, CLEAN, strict=True)]
    renders, clean = videos
    for form in (renders / "2.mkv", tmp_path / "frames", SPOILT):
        assert metric("ssim")(form, clean) == pytest.approx(np.mean(each), abs=1e-7)
    assert gsiqa.score(tmp_path / "frames", "ssim", clean)["ssim"][0] == pytest.approx(
        np.mean(each)
    )
    few = gsiqa.score(renders / "2.mkv", ["ssim", "vmaf"], clean, frames=2)
    assert few["ssim"][0] == pytest.approx((each[1] + each[3]) / 2, abs=1e-7)
    assert few["vmaf"][0] == metric("vmaf")(SPOILT, CLEAN, video=True)


def test_each_video_is_decoded_once_for_all_metrics(metric, videos, monkeypatch):
    renders, clean = videos
    names = ["psnr", "vmaf", "brisque"]
    alone = [[metric(name)(file, clean) for name in names] for file in sorted(renders.iterdir())]
    passes = counted(monkeypatch, PyAvVideo, "decoded", lambda video, _: video.path.name)
    table = gsiqa.score(renders, list(map(metric, names)), clean)
    assert table[names].to_numpy().tolist() == alone
    assert passes == dict.fromkeys(["1.mkv", "2.mkv", "3.mkv", "clean.mkv"], 1)


def test_batches_give_the_scores_of_single_frames(metric, tmp_path, monkeypatch):
    for level in (1, 2):
        write_video(tmp_path / f"{level}.mkv", [damaged(CLEAN[0], level)] * 2, "ffv1", "bgr0")
    names = ["psnr", "ssim_3dgs", "ms_ssim", "iw_ssim", "vif", "fsim", "brisque", "lpips_alex"]
    job = (
        tmp_path,
        list(map(metric, names)),
        write_video(tmp_path / "gt.mkv", CLEAN[:2], "ffv1", "bgr0"),
    )
    single = gsiqa.score(*job)
    monkeypatch.setitem(frames.PIXELS_AT_ONCE, "cpu", 10**6)
    np.testing.assert_allclose(gsiqa.score(*job)[names], single[names], rtol=1e-4)


def test_images_are_decoded_once_and_a_reference_runs_once(weights, toy_run, tmp_path, monkeypatch):
    reference = save(tmp_path / "gt.png", CLEAN[0, :48, :48])
    for level in range(1, 31):
        save(tmp_path / "renders" / f"{level}.png", damaged(CLEAN[0, :48, :48], level))
    stems = counted(monkeypatch, deep_features.DeepFeatures, "forward", lambda *_: "runs")
    reads = counted(monkeypatch, prefetch, "decode_image", lambda file: file)
    scorers = ["psnr", "lpips_vgg", "dists", toy_run / "best.ckpt"]
    table = gsiqa.score(tmp_path / "renders", scorers, reference, weights=weights)
    assert list(table)[:5] == ["id", "psnr", "lpips_vgg", "dists", "tiny_cnn"]
    assert list(reads.values()) == [1] * 31
    assert stems["runs"] == 2 * 31
    assert table["tiny_cnn"][2] == gsiqa.load(scorers[-1])(tmp_path / "renders" / "3.png")


def test_a_broken_video_spoils_only_its_own_row(videos):
    renders, clean = videos
    whole = gsiqa.score(renders, ["psnr", "vmaf"], clean)
    (renders / "2.mkv").write_bytes((renders / "2.mkv").read_bytes()[:90_000])
    with pytest.warns(UserWarning, match="1 of 3 rows failed"):
        table = gsiqa.score(renders, ["psnr", "vmaf"], clean)
    assert "truncated" in table["error"][1]
    assert table.drop(1).equals(whole.drop(1))


def test_differing_frame_counts_are_named_before_any_scoring(videos):
    renders, clean = videos
    shutil.move(write_video(renders.parent / "x.mkv", SPOILT[:4], "ffv1", "bgr0"), renders)
    with pytest.raises(gsiqa.GsiqaError, match=r"x.mkv is 192×176, 4 frames, and .* 5 frames"):
        gsiqa.score(renders, "psnr", clean)
