"""One file with a network and one YAML, outside the checkout and in no package."""

import shutil
import sys

import pandas as pd
import pytest

from gsiqa.cli.main import main
from gsiqa.models import checkpoint
from tests import commands

COUNTER = """
from pytorch_lightning import Callback

class Counter(Callback):
    def __init__(self, by):
        self.by = by

    def on_train_epoch_end(self, trainer, module):
        module.log("counted", float(self.by * (trainer.current_epoch + 1)))
"""


@pytest.fixture
def mine(image_study, tmp_path, monkeypatch):
    folder = shutil.copytree(commands.ROOT / "examples" / "one_file", tmp_path / "my ideas")
    with (folder / "grain.py").open("a") as file:
        file.write(COUNTER)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield ["--config-dir", folder, "model=grain", "data=table", f"data.labels={image_study}"]
    commands.forget_plugin("grain")


def test_it_sweeps_under_ddp_resumes_evaluates_and_scores(mine, image_study, tmp_path, monkeypatch):
    counter = ["+callbacks.count._target_=grain.Counter", "+callbacks.count.by=2"]
    ddp = ["trainer=ddp_cpu", "trainer.precision=32", "trainer.max_epochs=1", "optim.averaging=0.9"]
    commands.train("-m", *mine, *counter, *ddp, "network.width=4", f"output_dir={tmp_path / 's'}")
    run = tmp_path / "s" / "0"
    commands.forget_plugin("grain")
    commands.train(f"resume={run}", "trainer.max_epochs=2", "trainer.devices=1")
    curves = pd.concat(map(pd.read_csv, sorted(run.glob("logs/*/metrics.csv"))))
    assert curves["counted"].dropna().tolist() == [2, 4]

    commands.forget_plugin("grain")
    asked = [f"checkpoint={run / 'best.ckpt'}", f"output_dir={tmp_path / 'again'}"]
    with pytest.raises(SystemExit, match=r"Unknown network 'grain'.*plugins=\[FILE\.py\]"):
        commands.evaluate(*asked)
    commands.evaluate(*asked, f"plugins=[{mine[1] / 'grain.py'}]")
    tested = commands.predictions(run)
    assert commands.predictions(tmp_path / "again").equals(tested)

    commands.forget_plugin("grain")
    monkeypatch.setenv("GSIQA_PLUGINS", str(mine[1] / "grain.py"))
    file, out = image_study.with_name(tested["id"][0]), tmp_path / "scores.csv"
    main(["score", str(file), "--scorer", str(run / "best.ckpt"), "--out", str(out)])
    assert pd.read_csv(out)["grain"][0] == pytest.approx(tested["grain"][0])

    for name in ("best.ckpt", "last.ckpt"):
        card = checkpoint.read(run / name).card.model_dump_json()
        assert "_target_" not in card and tmp_path.parent.name not in card
    (run / "config.yaml").unlink()
    with pytest.raises(SystemExit, match=r"had callbacks \(count\)"):
        commands.train(f"resume={run}")


def test_the_built_in_callbacks_and_any_logger(toy, tmp_path):
    logger = ["+logger._target_=pytorch_lightning.loggers.CSVLogger", "logger.name=mine"]
    stopping = ["callbacks.early_stopping.patience=1", "callbacks.early_stopping.min_delta=5"]
    group = "callbacks=[early_stopping,every_epoch,lr_monitor]"
    steps = ["trainer.log_every_n_steps=1", "trainer.enable_progress_bar=true"]
    commands.train(*toy, group, *stopping, *logger, *steps, f"output_dir={tmp_path}")
    curves = pd.read_csv(tmp_path / "mine" / "version_0" / "metrics.csv")
    assert curves["val_srcc"].count() == len(list(tmp_path.glob("mine/*/checkpoints/*"))) == 2
    assert set(curves["lr-AdamW/pg1"].dropna()) == set(curves["lr"].dropna().round(6)) == {0.03}


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("+callbacks.mine.patience=3", r"callbacks\.mine needs a _target_"),
        ("+callbacks.mine._target_=no.Such", r"callbacks\.mine: "),
        ("+callbacks.mine._target_=builtins.object", "is no Callback"),
        ("plugins=[lost.py]", r"lost\.py is no NAME\.py file"),
        ("+epochs=3", "Unknown option 'epochs'"),
        ("+logger.projcet=a", "Unknown logger option"),
        ("+published.scale=3", "published"),
    ],
)
def test_nothing_asked_for_is_ignored(toy, tmp_path, option, cause):
    with pytest.raises(SystemExit, match=cause):
        commands.train(*toy, option, f"output_dir={tmp_path / 'run'}")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "option", ["+optim.lr=1", "+data.subset=color", "+trainer.devicez=2", "recipe=quick"]
)
def test_nor_by_an_evaluation(toy_run, tmp_path, option):
    with pytest.raises(SystemExit, match=r"Unknown|is for training"):
        commands.evaluate(f"checkpoint={toy_run / 'best.ckpt'}", option, f"output_dir={tmp_path}")
