"""Files as a release wrote them. They are never made anew: a later format gets its own folder."""

from pathlib import Path

import numpy as np
import pytest

import gsiqa
from gsiqa.analysis.fusion import read_fusion
from gsiqa.splat.files import read_splat
from gsiqa.study.folder import Scene
from gsiqa.study.votes.read import VoteReading, read_votes
from tests.splats import cloud
from tests.studies import noisy

FIRST = Path(__file__).parent / "1"


def test_a_checkpoint_scores_as_it_did_when_it_was_saved(plugin):
    scorer = gsiqa.load(FIRST / "best.ckpt", "cpu")
    assert scorer(noisy(0, 3, (72, 80, 3))) == pytest.approx(58.445, abs=0.01)
    assert sum(map(len, scorer.card.training.partitions.values())) == 45


def test_a_fusion():
    fused = read_fusion(FIRST / "fusion.json").apply({"psnr": 30, "dists": 0.1})
    assert fused == pytest.approx(3 + 0.5 * (30 - 20) / 5 + (0.1 - 0.2) / -0.1)


def test_votes():
    votes = read_votes([FIRST / "votes"], VoteReading())
    assert votes.scripted
    assert votes.cast.to_numpy().tolist() == [["a.png", "ann", 3], ["b.png", "ann", 8]]


def test_a_coded_splat():
    found, original = read_splat(FIRST / "splat.gsvq"), cloud(9, 0, 4)
    for name in ("means", "opacities", "harmonics"):
        values = (np.sort(getattr(each, name), axis=0) for each in (found, original))
        np.testing.assert_allclose(*values, atol=0.01)


def test_a_studys_scene():
    assert [camera.width for camera in Scene.opened(FIRST, "room").cameras.values()] == [32, 32]
