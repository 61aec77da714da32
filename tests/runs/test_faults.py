"""Kills, full disks and bad losses."""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import time

import pandas as pd
import pytest
import torch
from filelock import FileLock

from gsiqa.models import checkpoint
from gsiqa.training.module import QualityModule
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")

# Saves at every step, and has every kind of state that a resumed run must get back.
LONG = [
    *("save_minutes=0", "trainer.max_epochs=12", "data.repeats=4", "optim.schedule=cosine"),
    *("optim.averaging=0.9", "trainer.accumulate_grad_batches=2"),
]


@pytest.fixture(scope="module")
def processes(plugin):
    """New processes that have already imported the libraries, which takes longer than a toy run."""
    return multiprocessing.get_context("forkserver")


@pytest.fixture(scope="module")
def unbroken(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    commands.train(*toy, *LONG, f"output_dir={folder}")
    return folder


def stamp(path):
    return path.stat().st_mtime_ns if path.exists() else None


def wait_for_a_write(path, process):
    before, deadline = stamp(path), time.monotonic() + 120
    while stamp(path) == before and process.is_alive() and time.monotonic() < deadline:
        time.sleep(0.002)


def assert_same_run(folder, other):
    for name in ("best.ckpt", "last.ckpt"):
        weights = [checkpoint.read(each / name).weights for each in (folder, other)]
        torch.testing.assert_close(*weights, rtol=0, atol=0)
    for name in ("predictions.csv", "history.csv"):
        assert (folder / name).read_text() == (other / name).read_text()


def test_twenty_kills_end_at_the_weights_of_an_unbroken_run(toy, unbroken, processes, tmp_path):
    rng, arguments = random.Random(0), [*toy, *LONG, f"output_dir={tmp_path}"]
    for kill in range(20):
        process = processes.Process(target=commands.train, args=arguments)
        process.start()
        wait_for_a_write(tmp_path / ("last.ckpt" if kill % 4 else "config.yaml"), process)
        time.sleep(rng.uniform(0, 0.08))
        process.kill()
        process.join()
        assert process.exitcode in (-signal.SIGKILL, 0)
        arguments = [f"resume={tmp_path / 'last.ckpt'}"]
    commands.train(*arguments)
    assert_same_run(tmp_path, unbroken)
    assert not list(tmp_path.glob(".*partial"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops(toy, unbroken, processes, tmp_path, number):
    arguments = [*toy, *LONG, "save_minutes=10", f"output_dir={tmp_path}"]
    process = processes.Process(target=commands.train, args=arguments)
    process.start()
    wait_for_a_write(tmp_path / "last.ckpt", process)
    os.kill(process.pid, number)
    process.join()
    assert process.exitcode == 128 + number and not (tmp_path / "report.html").exists()
    commands.train(f"resume={tmp_path}")
    assert_same_run(tmp_path, unbroken)


@pytest.fixture(scope="module", params=["trainer.max_steps=-1", "trainer.max_steps=11"])
def short_run(request, toy, tmp_path_factory):
    arguments = [*toy, "save_minutes=0", "data.batch_size=6", "data.min_samples=0", request.param]
    commands.train(*arguments, f"output_dir={(folder := tmp_path_factory.mktemp('whole'))}")
    return arguments, folder


@pytest.mark.parametrize("stop_at", [2, 3, 4, 5, 7])
def test_a_crash_at_any_step_resumes_exactly(short_run, tmp_path, monkeypatch, stop_at):
    (arguments, whole), step = short_run, QualityModule.training_step
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            QualityModule,
            "training_step",
            lambda m, *a: step(m, *a) if m.global_step < stop_at else 1 / 0,
        )
        commands.train(*arguments, f"output_dir={tmp_path / 'broken'}")
    commands.train(f"resume={tmp_path / 'broken'}")
    assert_same_run(tmp_path / "broken", whole)
    commands.train(f"resume={tmp_path / 'broken'}")
    assert_same_run(tmp_path / "broken", whole)


def train_with_little_room(*arguments):
    resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
    with pytest.raises(SystemExit, match=r"Cannot write .*\.ckpt: File too large"):
        commands.train(*arguments)


def test_a_full_disk_leaves_the_last_good_checkpoints(toy_run, processes, tmp_path):
    folder = shutil.copytree(toy_run, tmp_path / "run")
    arguments = [f"resume={folder}", "trainer.max_epochs=5"]
    process = processes.Process(target=train_with_little_room, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0
    for name in ("best.ckpt", "last.ckpt"):
        assert (folder / name).read_bytes() == (toy_run / name).read_bytes()
    commands.train(*arguments)
    assert len(pd.read_csv(folder / "history.csv")) == 5


def test_a_loss_that_is_not_finite_names_its_batch(toy, tmp_path):
    with pytest.raises(SystemExit, match=r"loss is (nan|inf) at epoch 1, batch 2.*s\d_\d\.png"):
        commands.train(*toy, "optim.lr=1e30", f"output_dir={tmp_path}")
    assert not list(tmp_path.glob("*.ckpt"))


def test_patience_stops_a_run_and_keeps_it_stopped(toy, tmp_path, monkeypatch):
    falling = iter([0.5, 0.9, 0.7, 0.6])
    monkeypatch.setattr(
        "gsiqa.training.module.correlation",
        type("Stats", (), {"srcc": lambda *_: next(falling), "plcc": lambda *_: 0.0}),
    )
    commands.train(*toy, "optim.patience=2", "trainer.max_epochs=9", f"output_dir={tmp_path}")
    commands.train(f"resume={tmp_path}")
    record = checkpoint.read(tmp_path / "best.ckpt").card.training
    assert (record.chosen.epoch, len(record.history)) == (2, 4)


def test_a_run_folder_is_never_overwritten_or_shared(toy, toy_run):
    with pytest.raises(SystemExit, match="never overwrites"):
        commands.train(*toy, f"output_dir={toy_run}")
    with pytest.raises(SystemExit, match="never overwrites"):
        commands.evaluate(f"checkpoint={toy_run / 'best.ckpt'}", f"output_dir={toy_run}")
    with FileLock(toy_run / ".run.lock"), pytest.raises(SystemExit, match="still writing"):
        commands.train(f"resume={toy_run}")


def test_resume_refuses_what_would_make_another_run(toy_run, image_study, tmp_path):
    pd.read_csv(image_study)[1:].to_csv(tmp_path / "fewer.csv", index=False)
    fewer = [f"data.labels={tmp_path / 'fewer.csv'}", f"data.root={image_study.parent}"]
    for arguments, cause in [
        ([f"resume={toy_run}", "optim.lr=1"], r"leave out optim\.lr"),
        ([f"resume={toy_run}", *fewer], "have changed"),
        ([f"resume={toy_run / 'best.ckpt'}"], r"model\.init="),
        ([f"resume={tmp_path}"], "nothing to resume"),
    ]:
        with pytest.raises(SystemExit, match=cause):
            commands.train(*arguments)
