"""SplatQA's promises. Most hold by construction, so a random trunk shows them."""

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import gsiqa
from gsiqa.backbones.folding import for_scoring
from gsiqa.backbones.mobilenet import FixedNorm, MobileStages
from gsiqa.cli.main import main
from tests import commands
from tests.scoring.pictures import damaged, save, scene, tensor

CLEAN = scene(9, 100, 150)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Blur sets `Geometry` and a tint sets `color`, independently."""
    folder, rows = tmp_path_factory.mktemp("splatqa"), []
    for number in range(4):
        clean = scene(number, 64, 96)
        save(folder / f"{number}.png", clean)
        for blur, tint in np.ndindex(3, 3):
            pixels = (damaged(clean, 2 * blur) + np.array([25 * tint, 0, 0])).clip(0, 255)
            file = save(folder / f"{number}_{blur}{tint}.png", pixels.astype(np.uint8)).name
            scores = {"mos": 9 - blur - 1.1 * tint, "Geometry": 50 - 10 * blur, "color": -tint}
            rows.append({"file": file, "ref": f"{number}.png", "scene": number, **scores})
    pd.DataFrame(rows).to_csv(folder / "labels.csv", index=False)
    return folder / "labels.csv"


def trained(study, folder, *options):
    longer = ["data.min_samples=4000", "data.batch_size=32", "optim.lr=0.01"]
    commands.train(*commands.tiny("splatqa"), *commands.on_table(study, folder), *longer, *options)
    return folder


@pytest.fixture(scope="module")
def run(study):
    return trained(study, study.parent / "run", "data.scores=[geometry,color]")


@pytest.fixture(scope="module")
def scorer(run):
    return gsiqa.load(run / "best.ckpt", "cpu")


def test_a_kept_reference_serves_only_its_own_renders(run, scorer):
    other = scene(8, 100, 150)
    pairs = [(damaged(CLEAN, 2), CLEAN), (damaged(CLEAN, 4), CLEAN), (CLEAN, other), (CLEAN, CLEAN)]
    alone = [gsiqa.load(run / "best.ckpt", "cpu")(*pair) for pair in pairs]
    assert [scorer(*pair) for pair in pairs] == alone


def test_two_ranks_learn_as_one_does(study, run, tmp_path):
    shared = [*commands.tiny("splatqa"), *commands.on_table(study, tmp_path), "trainer=ddp_cpu"]
    commands.train(*shared, "data.min_samples=4000", "data.batch_size=32", "optim.lr=0.01")
    one, two = (commands.predictions(folder)["splatqa"] for folder in (run, tmp_path))
    assert one.corr(two) > 0.98


def test_each_further_score_is_learned_on_its_own_scale(run, scorer):
    tested = commands.predictions(run)
    srcc = pd.read_csv(run / "metrics.csv").set_index("scorer")["srcc"]
    for part, other in (("geometry", "color"), ("color", "geometry")):
        own = tested[f"splatqa_{part}"]
        assert srcc[f"splatqa_{part}"] == pytest.approx(own.corr(tested[f"mos_{part}"], "spearman"))
        assert own.corr(tested[f"mos_{part}"]) > own.corr(tested[f"mos_{other}"])
    assert tested["splatqa_color"].max() < 10 < tested["splatqa_geometry"].min()
    assert list(scorer.parts(CLEAN, CLEAN)) == ["score", "geometry", "color"]
    assert "Quality maps of splatqa" in (run / "report.html").read_text()


def test_the_table_decides_whether_a_reference_is_needed(study, scorer, tmp_path):
    with pytest.raises(gsiqa.GsiqaError, match="needs a reference"):
        scorer(CLEAN)
    with pytest.raises(gsiqa.GsiqaError, match="150×100 and 149×100"):
        scorer(CLEAN, CLEAN[:, 1:])
    table = pd.read_csv(study)
    table.loc[4, "ref"] = None
    table.to_csv(gappy := study.with_name("gappy.csv"), index=False)
    with pytest.raises(SystemExit, match=r"no reference \(1\):\n  row 6"):
        trained(gappy, tmp_path / "refused")
    blind = trained(gappy, tmp_path / "blind", "sampler.reference=false", "data.min_samples=0")
    assert not gsiqa.load(blind / "best.ckpt").info.needs_reference


def test_damage_raises_a_score_for_which_lower_is_better(study, tmp_path):
    untrained = ["data.higher_is_better=false", "data.min_samples=0", "optim.lr=1e-9"]
    scorer = gsiqa.load(trained(study, tmp_path, *untrained) / "best.ckpt")
    assert scorer(damaged(CLEAN, 4), CLEAN) > scorer(damaged(CLEAN), CLEAN) > scorer(CLEAN, CLEAN)


def test_other_models_refuse_further_scores(study, toy, tmp_path):
    with pytest.raises(SystemExit, match="learns one score"):
        commands.train(*toy, *commands.on_table(study, tmp_path), "data.scores=[color]")


@pytest.mark.parametrize("size", [(1, 1), (31, 33), (100, 150)])
def test_the_map_averages_to_the_score_at_any_size(scorer, size):
    clean = CLEAN[: size[0], : size[1]]
    found = scorer.quality_map(damaged(clean, 3), clean)
    assert found.scores.shape == tuple(-(-side // 32) for side in size)
    assert found.scores.mean() == pytest.approx(scorer(damaged(clean, 3), clean), rel=1e-4)


def test_the_command_writes_a_map_that_points_at_the_damage(run, tmp_path):
    clean = scene(5, 192, 224)
    spoilt = clean.copy()
    spoilt[64:96, 128:160] = 255
    files = save(tmp_path / "r" / "a.png", spoilt), save(tmp_path / "gt.png", clean)
    job = ["score", files[0], "--reference", files[1], "--maps", tmp_path / "maps"]
    main([*map(str, job), "--scorer", str(run / "best.ckpt")])
    cells = np.load(tmp_path / "maps" / "a.png.splatqa.npy")
    assert np.unravel_index(cells.argmin(), cells.shape) == (2, 4)
    assert Image.open(tmp_path / "maps" / "a.png.splatqa.png").size == (224, 192)
    with pytest.raises(SystemExit, match="None of these scorers gives a quality map"):
        main([*map(str, job), "--scorer", "psnr"])


def test_as_a_loss_it_is_the_negated_score_and_reaches_every_pixel(scorer):
    spoilt = damaged(CLEAN, 3)
    render, loss = tensor(spoilt).requires_grad_(), gsiqa.as_loss(scorer)
    value = loss(render, tensor(CLEAN))
    value.backward()
    assert value.item() == pytest.approx(-scorer(spoilt, CLEAN), rel=1e-3)
    assert render.grad.abs().sum(1).all()
    loss(same := tensor(CLEAN).requires_grad_(), tensor(CLEAN)).backward()
    assert same.grad.isfinite().all()


def test_tuning_starts_from_a_frozen_run_and_moves_the_trunk(study, run, scorer, tmp_path):
    start = [f"model.init={run / 'best.ckpt'}", "data.scores=[geometry,color]"]
    tuning = ["experiment=tuned_splatqa", "sampler.train_size=64", "data.min_samples=0"]
    tuned = gsiqa.load(trained(study, tmp_path, *start, *tuning) / "best.ckpt", "cpu")
    before, after = (each.network.summarise.measure.trunk.model for each in (scorer, tuned))
    assert not torch.equal(before.conv_stem.weight, after.conv_stem.weight)
    assert torch.equal(before.bn1.running_mean, after.bn1.running_mean)
    assert tuned.quality_map(CLEAN, CLEAN).scores.mean() == pytest.approx(tuned(CLEAN, CLEAN), 1e-4)


def test_flicker_costs_though_no_training_video_flickered(video_study, tmp_path):
    commands.train(*commands.tiny("splatqa_video"), *commands.on_table(video_study, tmp_path))
    scorer = gsiqa.load(tmp_path / "best.ckpt")
    dark, bright = CLEAN // 2, CLEAN // 2 + 60
    # The same frames in another order.
    steady, flickering = np.stack([dark] * 4 + [bright] * 4), np.stack([dark, bright] * 4)
    assert scorer(flickering) < scorer(steady)


@torch.no_grad()
def test_folding_the_norms_changes_no_feature():
    torch.manual_seed(0)
    trunk = MobileStages("mobilenetv3_large_100.ra_in1k")
    for norm in (m for m in trunk.modules() if isinstance(m, FixedNorm)):
        norm.running_mean.normal_(0, 0.2)
        norm.running_var.uniform_(0.5, 2)
    folded = for_scoring(trunk)
    assert not any(isinstance(m, FixedNorm) for m in folded.modules())
    torch.testing.assert_close(
        list(folded(tensor(CLEAN))), list(trunk(tensor(CLEAN))), atol=1e-4, rtol=1e-3
    )
