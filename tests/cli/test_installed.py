"""The wheel, installed apart from the checkout, and used on paths that are awkward for Hydra."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from gsiqa.cli import main
from tests import commands

AWKWARD = "my études (2), lr=0.1"


@pytest.fixture
def labels(image_study, tmp_path):
    return shutil.copytree(image_study.parent, tmp_path / AWKWARD) / image_study.name


def test_the_wheels_commands_train_evaluate_and_score(labels, tmp_path):
    site, run = tmp_path / "site", labels.with_name("run a=1, b")
    # Through the source archive, as from a package index or a git URL.
    build = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path]
    subprocess.run(build, cwd=commands.ROOT, check=True, capture_output=True)
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", *install, site, *tmp_path.glob("*.gz")], check=True)

    def call(command, *arguments):
        line, environment = [site / "bin" / command, *arguments], os.environ | {"PYTHONPATH": site}
        done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert str(site / "gsiqa" / "conf") in call("gsiqa-train", "--info", "searchpath")
    assert (site / "hydra_plugins" / "gsiqa_optuna.py").exists()
    call("gsiqa-train", *commands.tiny("splatqa"), *commands.on_table(labels, run))
    call("gsiqa-eval", f"scorers=[{run / 'best.ckpt'}]", "output_dir=again", *commands.EXACT)
    trained = commands.predictions(run)
    pd.testing.assert_frame_equal(commands.predictions(tmp_path / "again"), trained)
    file = labels.with_name(trained["id"][0])
    shown = call("gsiqa", "score", file, "--scorer", run / "best.ckpt", "--device", "cpu")
    assert float(shown.split()[-1]) == pytest.approx(trained["splatqa"][0], abs=1e-3)


def test_a_sweep_takes_such_paths_and_knows_its_finished_trials(labels, capsys):
    """SplatQA's saved configuration differs from the one asked for: the table completes it."""
    sweep = labels.with_name("sweep, lr=1")
    for _ in range(2):
        commands.train(
            "-m", *commands.tiny("splatqa"), *commands.on_table(labels, sweep), "seed=0,1"
        )
    assert capsys.readouterr().out.count("is already finished") == 2
    main.main(["summarize", str(sweep), "--out", str(sweep / "all.csv")])
    assert pd.read_csv(sweep / "all.csv")["runs"][0] == 2


def test_a_missing_extra_is_named_with_its_install_command(toy, monkeypatch, capsys):
    monkeypatch.setattr("gsiqa.errors.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r"pip install 'gsiqa\[wandb\]'"):
        commands.train(*toy, "logger=wandb")
    assert "overrides" not in capsys.readouterr().err
