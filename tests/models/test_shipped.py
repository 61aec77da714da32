"""The shipped splatqa's promises. They hold by construction, so a seeded backbone shows them."""

import hashlib

import numpy as np
import pandas as pd
import pytest
import torch

import gsiqa
from gsiqa.backbones.weights import WeightStore
from gsiqa.models import checkpoint, shipped
from gsiqa.models.networks.splatqa_scales.costs import Costs
from gsiqa.scoring.score_table import DEFAULT_SCORERS
from tests import commands
from tests.scoring.pictures import damaged, save, scene, write_mobilenet

CLEAN = scene(9, 96, 128)
FILE = shipped.path_of("splatqa")


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    return write_mobilenet(tmp_path_factory.mktemp("trunk"))


@pytest.fixture(scope="module")
def scorer(weights):
    return gsiqa.load("splatqa", "cpu", weights=weights)


def test_the_shipped_weights_never_change():
    assert hashlib.sha256(FILE.read_bytes()).hexdigest()[:16] == "d5a5f61ac1c050c4"
    assert "computed" in " ".join(shipped.card_in(FILE).notes)


def test_without_its_backbone_it_refuses(tmp_path):
    with pytest.raises(gsiqa.GsiqaError, match=r"mobilenetv3_large_100\.ra_in1k cannot be had"):
        gsiqa.load("splatqa", weights=tmp_path)


def test_whatever_is_learned_no_distance_lowers_the_cost():
    torch.manual_seed(0)
    costs = Costs([1, 3, 8], pixel_stages=2)
    torch.nn.init.normal_(costs.change, std=0.3)
    distances = (torch.rand(50, len(costs.group)) ** 8).requires_grad_()
    costs(distances).sum().backward()
    assert (distances.grad > 0).all() and not costs.eval()(0 * distances).any()


def test_a_copy_gets_ten_and_the_map_is_the_score_and_finds_the_damage(scorer):
    assert scorer(CLEAN, CLEAN) == 10
    patched = CLEAN.copy()
    patched[60:90, 20:50] = damaged(CLEAN, 5)[60:90, 20:50]
    found = scorer.quality_map(patched, CLEAN)
    assert found.scores.mean() == pytest.approx(scorer(patched, CLEAN), abs=1e-3)
    y, x = np.unravel_index(found.scores.argmin(), found.scores.shape)
    assert 60 <= y < 90 and 20 <= x < 50 and found.scores[:20, 90:].min() > found.scores.mean()


def test_it_is_the_default_and_says_what_serves_without_a_reference(weights, tmp_path, monkeypatch):
    monkeypatch.setattr("gsiqa.scoring.score_table.DEFAULT_SCORERS", DEFAULT_SCORERS)
    file = save(tmp_path / "a.png", CLEAN)
    table = gsiqa.score(file, reference=save(tmp_path / "b.png", CLEAN), weights=weights)
    assert table[["splatqa", "psnr", "ssim"]].iloc[0].tolist() == pytest.approx([10, 100, 1])
    with pytest.raises(gsiqa.GsiqaError, match="--scorer can be brisque, clipiqa"):
        gsiqa.score(file, weights=weights)


def test_weights_made_from_splats_are_packed_and_give_a_copy_the_best_label(weights, tmp_path):
    for number in range(3):
        save(tmp_path / "scenes" / f"{number}.png", scene(number, 40, 40))
    data = ["data=splats", f"data.root={tmp_path / 'scenes'}", f"data.weights={weights}"]
    small = ["data.views=1", "data.copies=2", "data.sides=[40,40]", "data.teacher=psnr"]
    tiny = [*commands.tiny("splatqa"), "+network.anchored=true"]
    commands.train(*tiny, *data, *small, f"model.pretrained={weights}", f"output_dir={tmp_path}/r")
    trained = checkpoint.read(tmp_path / "r" / "best.ckpt")
    shipped.pack(trained, tmp_path / "own.safetensors")
    packed = shipped.network_in(tmp_path / "own.safetensors", WeightStore(weights))
    distances = torch.rand(2, 1, len(packed.costs.group)) * torch.tensor([0, 1e-3])[:, None, None]
    scores = packed(features=distances).score
    torch.testing.assert_close(scores, trained.network()(features=distances).score)
    assert scores[0] == 1 > scores[1] and (tmp_path / "own.safetensors").stat().st_size < 1e5


def test_a_laboratory_starts_from_the_shipped_weights(scorer, weights, tmp_path):
    rows = [(0, 1, "train"), (0, 4, "train"), (1, 2, "test")]
    table = pd.DataFrame(
        {
            "file": save(tmp_path / f"{level}.png", damaged(scene(number, 40, 40), level)),
            "reference": save(tmp_path / f"clean{number}.png", scene(number, 40, 40)),
            **{"scene": number, "mos": 5 - level, "partition": partition},
        }
        for number, level, partition in [*rows, (0, 3, "val")]
    )
    table.to_csv(tmp_path / "mos.csv", index=False)
    study = [*commands.on_table(tmp_path / "mos.csv", tmp_path / "run"), "model.init=splatqa"]
    commands.train(*commands.tiny("splatqa"), *study, f"model.pretrained={weights}", "split=given")
    own = checkpoint.read(tmp_path / "run" / "best.ckpt")
    assert own.weights["costs.start"].equal(scorer.metric.network.costs.start)
    assert own.weights["costs.change"].any() and own.weights["ends"].any()
    assert "computed" in " ".join(own.card.notes)
    with pytest.raises(SystemExit, match="starts model=splatqa alone"):
        other = commands.on_table(tmp_path / "mos.csv", tmp_path / "other")
        commands.train(*commands.tiny("hyperiqa"), *other, "model.init=splatqa", "split=given")
