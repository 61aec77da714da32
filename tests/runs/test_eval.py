import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import gsiqa
from gsiqa.models.checkpoint import CARD
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")

ON_CPU = "trainer.accelerator=cpu"


def notes(folder):
    return "; ".join(pd.read_csv(folder / "metrics.csv")["note"].fillna(""))


def test_eval_repeats_the_result(toy_run, tmp_path):
    commands.evaluate(f"checkpoint={toy_run / 'best.ckpt'}", f"output_dir={tmp_path}", ON_CPU)
    for name in ("predictions.csv", "metrics.csv", "split.csv"):
        assert (tmp_path / name).read_text() == (toy_run / name).read_text()


def test_the_stored_split_holds_after_the_data_moves_and_grows(toy_run, image_study, tmp_path):
    moved = shutil.copytree(image_study.parent, tmp_path / "moved")
    with (moved / "labels.csv").open("a") as table:
        for number in range(4):
            shutil.copy(moved / "s0_0.png", moved / f"new{number}.png")
            table.write(f"new{number}.png,new{number},mix,50\n")
    best, labels = f"checkpoint={toy_run / 'best.ckpt'}", f"data.labels={moved / 'labels.csv'}"
    commands.evaluate(best, labels, f"output_dir={tmp_path / 'own'}", ON_CPU)
    assert commands.predictions(tmp_path / "own").equals(commands.predictions(toy_run))

    commands.evaluate(best, "data=table", labels, "split=none", f"output_dir={tmp_path / 'all'}")
    assert len(commands.predictions(tmp_path / "all")) == 49
    assert "rows seen in training" in notes(tmp_path / "all")


def test_fine_tuning_remembers_what_the_start_had_seen(toy, toy_run, tmp_path):
    start = f"model.init={toy_run / 'best.ckpt'}"
    commands.train(*toy, start, "split.fold=2", "trainer.max_epochs=1", f"output_dir={tmp_path}")
    assert "rows seen in training" in notes(tmp_path)


def test_directions_are_declared_and_two_checkpoints_get_two_columns(
    toy_run, image_study, tmp_path
):
    table = pd.read_csv(image_study)
    table.assign(dmos=100 - table.pop("mos")).to_csv(tmp_path / "dmos.csv", index=False)
    data = [
        *commands.on_table(tmp_path / "dmos.csv", tmp_path / "run"),
        f"data.root={image_study.parent}",
    ]
    commands.evaluate(f"scorers=[{toy_run / 'best.ckpt'},{toy_run / 'last.ckpt'}]", *data, ON_CPU)
    metrics = pd.read_csv(tmp_path / "run" / "metrics.csv").query("subset == 'all'")
    assert metrics["scorer"].tolist() == ["tiny_cnn_1", "tiny_cnn_2"]
    assert metrics["plcc"].iloc[0] == pytest.approx(pd.read_csv(toy_run / "metrics.csv")["plcc"][0])


def test_an_image_model_scores_a_video_by_the_mean_of_its_frames(toy_run):
    scorer = gsiqa.load(toy_run / "best.ckpt", "cpu")
    frames = (
        np.random.default_rng(0)
        .integers(1, 16 * np.arange(1, 17), (40, 40, 3, 16))
        .astype(np.uint8)
    )
    frames = np.moveaxis(frames, -1, 0)
    assert scorer(frames, video=True) == pytest.approx(
        np.mean([scorer(frame) for frame in frames[1::2]]), rel=1e-4
    )


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_never_runs_code(tmp_path):
    torch.save({CARD: RunsCode(tmp_path / "ran")}, tmp_path / "a.ckpt")
    with pytest.raises(gsiqa.GsiqaError, match="pickled Python objects"):
        gsiqa.load(tmp_path / "a.ckpt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format 2.*Upgrade"),
        ({"network": {"name": "os:system"}}, "Unknown network"),
        ({"network": {"name": "tiny_cnn", "_target_": "os.system"}}, "Unknown network option"),
        ({"network": {"name": "tiny_cnn", "width": 3}}, "of another shape"),
        ({"maps": "none"}, "damaged description"),
    ],
)
def test_cards_are_checked(toy_run, tmp_path, change, cause):
    content = torch.load(toy_run / "best.ckpt", weights_only=True)
    torch.save(
        content | {CARD: json.dumps(json.loads(content[CARD]) | change)}, tmp_path / "a.ckpt"
    )
    with pytest.raises(gsiqa.GsiqaError, match=cause):
        gsiqa.load(tmp_path / "a.ckpt")


@pytest.mark.parametrize("keep", [0, 1, 2000])
def test_a_cut_checkpoint_is_named(toy_run, tmp_path, keep):
    (tmp_path / "a.ckpt").write_bytes((toy_run / "best.ckpt").read_bytes()[:keep])
    with pytest.raises(gsiqa.GsiqaError, match=r"a\.ckpt"):
        gsiqa.load(tmp_path / "a.ckpt")


def test_a_checkpoint_holds_no_folder_of_its_machine(toy, toy_run, image_study, tmp_path):
    table = pd.read_csv(image_study)
    table["file"] = [str(image_study.with_name(name)) for name in table["file"]]
    table.to_csv(labels := tmp_path / "whole paths.csv", index=False)
    start, run = f"model.init={toy_run / 'best.ckpt'}", tmp_path / "run"
    commands.train(
        *toy, start, f"data.labels={labels}", "trainer.max_epochs=1", f"output_dir={run}"
    )
    for name in ("best.ckpt", "last.ckpt"):
        assert tmp_path.parent.name.encode() not in (run / name).read_bytes()

    alone = f"checkpoint={shutil.copy(run / 'best.ckpt', tmp_path)}"
    with pytest.raises(SystemExit, match=r"whole paths\.csv, which is not here.*data\.labels="):
        commands.evaluate(alone)
    commands.evaluate(alone, f"data.labels={labels}", f"output_dir={tmp_path / 'again'}", ON_CPU)
    assert commands.predictions(tmp_path / "again").equals(commands.predictions(run))


def test_a_direction_given_for_one_table_is_not_taken_for_another(toy, image_study, tmp_path):
    table, root = pd.read_csv(image_study), f"data.root={image_study.parent}"
    table.assign(mos=100 - table["mos"]).to_csv(tmp_path / "loss.csv", index=False)
    falling = [f"data.labels={tmp_path / 'loss.csv'}", "data.higher_is_better=false", root]
    commands.train(*toy, *falling, f"output_dir={tmp_path / 'run'}")
    best = f"checkpoint={tmp_path / 'run' / 'best.ckpt'}"
    for labels in (image_study, shutil.copy(tmp_path / "loss.csv", tmp_path / "renamed.csv")):
        commands.evaluate(best, f"data.labels={labels}", f"output_dir={tmp_path / labels.stem}")
        assert pd.read_csv(tmp_path / labels.stem / "metrics.csv")["srcc"][0] > 0.9
