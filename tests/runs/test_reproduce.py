"""`gsiqa reproduce` on a small folder with the image paper's vocabulary."""

import shutil
from itertools import product

import pandas as pd
import pytest
import torch
from PIL import Image
from scipy import stats

from gsiqa.cli import main
from gsiqa.io.tables.write import read_csv
from gsiqa.runs import reproduce_row
from gsiqa.training.module import QualityModule
from tests import commands
from tests.studies import noisy

pytestmark = pytest.mark.usefixtures("blank_figures")

SCENES = ("bicycle", "garden", "truck", "train", "playroom")
SMALL = [*commands.tiny("dbcnn")[1:], "network.distortion_backbone=scnn", "trainer.max_epochs=2"]
SMALL += ["network.convolutions=1", "sampler.train_crops=1", "data.batch_size=8"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("ieval data"), []
    for number, scene in enumerate(SCENES):
        Image.fromarray(noisy(number, 0, (40, 40, 3))).save(folder / f"{scene}.png")
        for level, view in product((1, 2, 3), (0, 1)):
            name = f"{scene}_HAC_DL0{level}_test_{view}.png"
            Image.fromarray(noisy(number, 9 - 2 * level - view, (40, 40, 3))).save(folder / name)
            rows.append((name, f"{scene}.png", 2 * level + view + 0.7 * number))
    pd.DataFrame(rows, columns=["name", "reference", "mos"]).to_csv(folder / "mos.csv", index=False)
    return folder


def reproduce(root, out, *options):
    try:
        main.main(["reproduce", "ieval", str(root), "--out", str(out), *options])
    finally:
        torch.use_deterministic_algorithms(False)
    return table_of(out)


def table_of(out):
    table = read_csv(out / "table.csv", text=["not_run", "settings"])
    return table.set_index(["scorer", "subset", "split"]).sort_index()


def test_folds_are_pooled_and_rows_that_cannot_run_say_why(root, tmp_path):
    options = ["--only", "psnr", "lpips_alex", "--set", f"weights={tmp_path}"]
    table = reproduce(root, tmp_path, *options)
    runs = sorted((tmp_path / "runs" / "psnr").glob("*_?"))
    for split, folders, count in (("paper", runs[:1], 6), ("scene", runs[1:], 30)):
        rows, line = pd.concat(map(commands.predictions, folders)), table.loc["psnr", "all", split]
        assert (line["n"], line["srcc_printed"], line["not_run"]) == (count, 0.6451, "")
        assert line["srcc"] == pytest.approx(stats.spearmanr(rows["psnr"], rows["mos"])[0])
    assert line["srcc_low"] < line["srcc"] < line["srcc_high"]

    assert len(table) == 30 * 4 * 2 and (table["srcc"].notna() | table["not_run"].ne("")).all()
    reasons = table.xs(("all", "scene"), level=(1, 2))["not_run"]
    assert "cannot be had" in reasons["lpips_alex"] and "--scorer qalign=" in reasons["qalign"]
    assert reasons["maniqa"] == "0 of 6 runs have finished"
    assert table.loc[("psnr", "color", "scene"), "not_run"] == "the data has no color rows"
    assert reasons["lpips_alex"] in (tmp_path / "report.html").read_text()

    other = shutil.copytree(root, tmp_path / "other")
    pd.read_csv(other / "mos.csv").eval("mos = mos + 1").to_csv(other / "mos.csv", index=False)
    with pytest.raises(SystemExit, match="other rows or labels"):
        reproduce(other, tmp_path, *options)
    with pytest.raises(SystemExit, match="holds scores of psnr"):
        reproduce(root, tmp_path, "--scorer", "psnr=ssim")


def test_an_interrupted_table_goes_on_inside_its_run(root, tmp_path, monkeypatch):
    options = ["--only", "dbcnn", "--folds", "1", *(f"--set={each}" for each in SMALL)]
    step, steps, stops = QualityModule.training_step, [], [("scene", 1)]

    def counted(module, *batch):
        place = module.card.training.config["split"]["name"], module.current_epoch
        if place in stops:
            raise SystemExit(stops.pop())
        steps.append(place)
        return step(module, *batch)

    monkeypatch.setattr(QualityModule, "training_step", counted)
    with pytest.raises(SystemExit):
        reproduce(root, tmp_path, *options)
    assert table_of(tmp_path).loc["dbcnn", "all"]["n"].tolist() == [6, 0]
    steps.clear()
    lines = reproduce(root, tmp_path, *options).loc["dbcnn", "all"]
    assert set(steps) == {("scene", 1)} and "recipe=quick" in lines["settings"]["scene"]
    own = pd.read_csv(tmp_path / "runs" / "dbcnn" / "scene_0" / "metrics.csv")
    assert lines["plcc"]["scene"] == pytest.approx(own["plcc"][0])


def test_a_crash_ends_one_row_and_is_recorded(root, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduce_row, "launch", lambda *_: 1 / 0)
    with pytest.raises(SystemExit, match="No row could run"):
        reproduce(root, tmp_path, "--only", "psnr", "qalign", "--scorer", "qalign=ssim")
    reasons = table_of(tmp_path).loc[["psnr", "qalign"], "not_run"]
    assert set(reasons) == {"ZeroDivisionError: division by zero"}
    assert "Traceback" in (tmp_path / "runs" / "psnr" / "paper_0" / "failure.txt").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--only", "manica"], "Did you mean 'maniqa'"),
        (["--only", "qalign"], "needs --scorer qalign="),
        (["--set", "split.fold=2"], "sets split.fold itself"),
        (["--set", "optim.rate=1"], "no row has the option optim.rate"),
        (["--scorer", "maniqa=psnr"], "is trained here"),
    ],
)
def test_bad_options_are_refused_before_any_work(root, tmp_path, options, cause):
    with pytest.raises(SystemExit, match=cause):
        reproduce(root, tmp_path, *options)
    assert not list(tmp_path.iterdir())
