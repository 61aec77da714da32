"""The metrics' maps."""

import numpy as np
import pytest
from skimage.metrics import structural_similarity

import gsiqa
from gsiqa.scoring.metrics import deep_features
from tests.scoring.pictures import save, scene
from tests.studies import write_video

CLEAN = scene()[:64, :80]
SPOILT = CLEAN.copy()
SPOILT[8:24, 48:72] = np.random.default_rng(0).integers(0, 256, (16, 24, 3))


@pytest.mark.parametrize("name", ["ssim", "ssim_3dgs", "lpips_vgg", "lpips_alex", "dists"])
def test_a_map_adds_up_to_the_score_and_finds_the_damage(metric, name):
    found = metric(name).quality_map(SPOILT, CLEAN)
    assert found.scores.shape == CLEAN.shape[:2]
    assert found.scores.mean() == pytest.approx(metric(name)(SPOILT, CLEAN), abs=2e-6)
    assert found.loss[8:24, 48:72].mean() > 3 * abs(found.loss[44:, :30].mean())


def test_the_map_of_ssim_is_scikit_images(metric):
    own, other = (np.repeat(picture[..., :1], 3, 2) for picture in (SPOILT, CLEAN))
    options = {"gaussian_weights": True, "use_sample_covariance": False, "full": True}
    _, expected = structural_similarity(own[..., 0], other[..., 0], data_range=255, **options)
    found = metric("ssim").quality_map(own, other).scores[5:-5, 5:-5]
    assert np.ptp(found - expected[5:-5, 5:-5]) < 1e-3


def test_maps_are_written_by_the_pass_that_scores(tmp_path, weights, monkeypatch):
    runs, first = [], deep_features.DeepFeatures.forward
    monkeypatch.setattr(
        deep_features.DeepFeatures, "forward", lambda *given: runs.append(1) or first(*given)
    )
    job = save(tmp_path / "a.png", SPOILT), ["psnr", "dists"], save(tmp_path / "gt.png", CLEAN)
    for folder in ("maps", "again"):
        table = gsiqa.score(*job, maps=tmp_path / folder, weights=weights)
        names = sorted(file.name for file in (tmp_path / folder).iterdir())
        assert names == ["a.png.dists.npy", "a.png.dists.png"]
    assert len(runs) == 2 * 2
    assert np.load(tmp_path / "maps" / names[0]).mean() == pytest.approx(table["dists"][0])
    with pytest.raises(gsiqa.GsiqaError, match="None of these"):
        gsiqa.score(job[0], "psnr", job[2], maps=tmp_path / "maps")


def test_a_videos_map_is_of_its_worst_frame(tmp_path, metric):
    frames = {"a.mkv": [SPOILT, CLEAN, CLEAN], "gt.mkv": [CLEAN] * 3}
    files = [write_video(tmp_path / n, np.array(f), "ffv1", "bgr0") for n, f in frames.items()]
    assert (metric("ssim").quality_map(*files).frame == SPOILT).all()
