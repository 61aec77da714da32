"""Training and evaluating from Python, with a researcher's own networks, callbacks and loggers."""

import doctest
import logging
import runpy
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from hydra import initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from PIL import Image
from pytorch_lightning.callbacks import Callback, EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from scipy import stats

import gsiqa
from gsiqa import registry
from gsiqa.api import runs
from gsiqa.backbones.weights import WeightStore
from tests import commands
from tests.scoring.pictures import random_features
from tests.studies import noisy

EXAMPLE = commands.ROOT / "examples" / "own_network.py"
SMALL = {"sampler.size": 32, "optim.lr": 0.03, "trainer.max_epochs": 2, "trainer.precision": 32}


@pytest.fixture(scope="module")
def network():
    return runpy.run_path(str(EXAMPLE))["Grain"]


@pytest.fixture
def here(image_study, tmp_path, monkeypatch):
    """A working folder with study/labels.csv, whose rows have references."""
    study = shutil.copytree(image_study.parent, tmp_path / "study")
    table = pd.read_csv(image_study)
    for scene in range(5):
        Image.fromarray(noisy(scene, 0, (72, 80, 3)) // 2 + 55).save(study / f"scene{scene}.png")
    table.assign(reference=table["scene"] + ".png").to_csv(study / "labels.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return study / "labels.csv"


def test_the_example_trains_a_network_and_compares_it_with_dists(here, monkeypatch, capsys):
    assert len(EXAMPLE.read_text().splitlines()) < 40
    torch.save(random_features("vgg16").state_dict(), vgg := here.with_name("vgg.pth"))
    monkeypatch.setattr(WeightStore, "timm", lambda *_: vgg)
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(here)])
    made = runpy.run_path(str(EXAMPLE), run_name="__main__")
    run, both = made["run"], made["both"]
    assert run.metrics["srcc"][0] > 0.9 and "dists" in capsys.readouterr().out.splitlines()[-1]
    assert both.predictions["Grain"].tolist() == run.predictions["Grain"].tolist()
    curves = pd.read_csv(run.folder / "logs" / "version_0" / "metrics.csv")
    assert 3 <= curves["head_norm"].count() == curves["val_srcc"].count() < 10


def test_a_dataframe_in_and_dataframes_out(network, here):
    labels = pd.read_csv(here).assign(file=lambda t: "study/" + t["file"]).drop(columns="reference")
    before = labels.copy(), torch.get_rng_state(), logging.root.manager.disable
    with initialize_config_dir(str(here.parent), version_base="1.3"):
        callers = GlobalHydra.instance().hydra
        run = gsiqa.train(network, labels=labels, overrides=SMALL | {"network.width": np.int64(4)})
        assert GlobalHydra.instance().hydra is callers
    assert labels.equals(before[0]) and torch.equal(torch.get_rng_state(), before[1])
    assert logging.root.manager.disable == before[2]
    assert not torch.are_deterministic_algorithms_enabled()

    tested = run.predictions
    assert run.metrics["plcc"][0] == pytest.approx(
        stats.pearsonr(tested["mos"], tested["Grain"])[0]
    )
    assert run.scorer(tested["id"][0]) == pytest.approx(tested["Grain"][0])
    assert run.scorer.network.head.in_features == 4
    assert gsiqa.evaluate(run.scorer).predictions.equals(tested)


def test_another_table_is_evaluated_whole(toy_run, here):
    table = pd.read_csv(here)
    for name in table["file"]:
        shutil.copy(here.with_name(name), here.with_name(f"new_{name}"))
    table.assign(file="new_" + table["file"]).to_csv(other := here.with_name("b.csv"), index=False)
    run = gsiqa.evaluate(["psnr", toy_run / "best.ckpt"], labels=other)
    assert len(run.predictions) == 45 and set(run.metrics["scorer"]) == {"psnr", "tiny_cnn"}


def test_lightnings_callbacks_and_loggers_work_and_resume(network, here):
    class Crash(Callback):
        def on_train_epoch_start(self, trainer, module):
            assert trainer.current_epoch < 2

    def train(*further, **overrides):
        # No later epoch can gain 5, so the fourth is the last.
        callbacks = [EarlyStopping("val_srcc", 5, 3, mode="max"), *further]
        logger = CSVLogger("mine", version=0)
        return gsiqa.train(overrides=overrides, callbacks=callbacks, logger=logger)

    new = SMALL | {"trainer.max_epochs": 9, "data.labels": here, "output_dir": "run"}
    registry.networks.register("Grain", network)
    with pytest.raises(AssertionError):
        train(
            Crash(),
            ModelCheckpoint("all", save_top_k=-1),
            model="own",
            **new,
            **{"model.name": "Grain"},
        )
    for _ in range(2):
        run = train(resume="run")
        assert len(pd.read_csv(run.folder / "history.csv")) == 4
    assert "test/Grain/all/srcc" in pd.read_csv("mine/lightning_logs/version_0/metrics.csv")
    saved = sorted((run.folder.parent / "all").iterdir())
    assert [gsiqa.load(each).card.training.chosen.epoch for each in saved] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"model": "maniqua"}, "Did you mean 'maniqa'"),
        ({"model": torch.nn.Linear(1, 1)}, "class, not an instance"),
        ({"model": "splatqa", "overrides": {"sede": 1}}, "Did you mean 'seed'"),
        ({"model": "splatqa", "overrides": {"optim.lrr": 1}}, "Did you mean 'lr'"),
    ],
)
def test_mistakes_raise_one_error(arguments, cause, here):
    with pytest.raises(gsiqa.GsiqaError, match=cause):
        gsiqa.train(labels=here, **arguments)


def test_the_docstrings_examples(here):
    for module in (runs, registry):
        failed, tried = doctest.testmod(module, optionflags=doctest.ELLIPSIS)
        assert tried and not failed
