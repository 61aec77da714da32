"""The analyses of run folders, on runs that are written as training writes them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from gsiqa.analysis.evaluation import Scored, evaluate, score_columns
from gsiqa.api.analysis import compare, correlate, summarize
from gsiqa.cli.main import main
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.write import write_csv
from gsiqa.manifest import Manifest


@pytest.fixture
def rows(study):
    rows = study[:96].assign(subset="", method="", view="", label_source="")
    return rows.assign(mos_color=np.random.default_rng(1).normal(size=96) - 3 * rows["dists"])


def write_run(folder, rows, scored, fold=0, seed=0, rises=True, **data):
    manifest = Manifest("t.csv", "image", rows.reset_index(drop=True), Path("t.csv"), rises)
    table = evaluate(manifest, scored)
    write_csv(folder / "predictions.csv", table.predictions)
    write_csv(folder / "metrics.csv", table.metrics)
    config = {"model": {"name": scored[0].name}, "recipe": "quick", "seed": seed}
    config |= {"data": {"name": "table", **data}, "split": {"name": "scene", "fold": fold}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    for name in ("split.csv", "report.html", "history.csv"):
        (folder / name).write_text("val_srcc\n0.5\n")
    return table


def both_scores(rows, shift=0):
    pairs = zip(rows["vmaf"] + shift, rows["psnr"], strict=True)
    return [Scored("net", [{"score": a, "color": b} for a, b in pairs], True)]


def srcc(rows, a, b):
    return stats.spearmanr(rows[a], rows[b])[0]


def test_each_score_of_a_run_is_set_against_its_own_label(rows, tmp_path):
    run = write_run(tmp_path, rows, both_scores(rows))
    expected = [srcc(rows, "vmaf", "mos"), srcc(rows, "psnr", "mos_color")]
    for found in (run.metrics, correlate(tmp_path), correlate(run.predictions)):
        assert found["scorer"].tolist() == ["net", "net_color"]
        assert found["srcc"].tolist() == pytest.approx(expected)
    assert correlate(tmp_path, "net_color")["srcc"].tolist() == pytest.approx(expected[1:])
    with pytest.raises(GsiqaError, match="net_color and net predict different labels"):
        compare(tmp_path, ["net", "net_color"])
    pairs = compare([run.predictions, run.predictions.assign(net=rows["psnr"])])
    assert pairs[["a", "b"]].to_numpy().tolist() == [["net_1", "net_2"]]


def test_a_score_of_colour_waits_for_its_label(rows, tmp_path):
    run = write_run(tmp_path, rows.drop(columns="mos_color"), both_scores(rows))
    for found in (correlate(tmp_path), correlate(run.predictions)):
        assert found["scorer"].tolist() == ["net"] and "net_color" in found.attrs["notes"][0]
    found = correlate([tmp_path, rows[["id", "mos_color"]]])
    assert found["srcc"][1] == pytest.approx(srcc(rows, "psnr", "mos_color"))
    assert correlate(tmp_path, "net_color")["srcc"][0] == pytest.approx(srcc(rows, "psnr", "mos"))


@pytest.mark.parametrize("name", ["hyperiqa", "mine"])
@pytest.mark.parametrize(("model_rises", "labels_rise"), [(0, 1), (1, 0), (0, 0)])
def test_a_checkpoint_keeps_its_direction_on_any_labels(
    rows, tmp_path, name, model_rises, labels_rise
):
    expected, values = srcc(rows, "vmaf", "mos"), rows["vmaf"] * (1 if model_rises else -1)
    scored = [Scored(name, [{"score": value} for value in values], bool(model_rises))]
    labels = rows[["id", "scene", "mos"]]
    own = rows.drop(columns="mos_color").assign(mos=rows["mos"] * (1 if labels_rise else -1))
    write_run(tmp_path, own, scored, rises=bool(labels_rise))
    scores = score_columns(scored).assign(id=rows["id"])
    for found in (correlate(tmp_path), correlate([scores, labels])):
        assert found["srcc"].tolist() == pytest.approx([expected])


def test_a_summary_keeps_labels_apart_and_pools_folds_and_seeds(rows, tmp_path):
    folds = [rows[:48], rows[48:]]
    for seed in (0, 1):
        for number, part in enumerate(folds):
            write_run(tmp_path / f"{seed}{number}", part, both_scores(part, 2 * seed), number, seed)
    files = [tmp_path / name for name in ("a.csv", "b.md", "oof.csv")]
    found = summarize(tmp_path, out=files[:2], predictions=files[2])
    assert found[["model", "runs"]].to_numpy().tolist() == [["net", 4], ["net_color", 4]]
    pairs = [("vmaf", "mos"), ("psnr", "mos_color")]
    means = [np.mean([srcc(part, *pair) for part in folds]) for pair in pairs]
    pooled = [srcc(rows, *pair) for pair in pairs]
    assert found["srcc_mean"].tolist() == pytest.approx(means)
    assert found["oof_srcc"].tolist() == pytest.approx(pooled) and files[1].exists()
    assert pd.read_csv(files[2])["score"][:96].tolist() == pytest.approx(rows["vmaf"] + 1)
    assert correlate(files[2])["srcc"].tolist() == pytest.approx(pooled)


def test_runs_of_other_targets_or_labels_are_not_pooled(rows, tmp_path):
    for number, data in enumerate([{}, {"scores": ["color"]}, {"higher_is_better": True}]):
        write_run(tmp_path / str(number), rows[:9], both_scores(rows[:9]), seed=number, **data)
    assert set(summarize(tmp_path)["runs"]) == {1}
    write_run(tmp_path / "3", rows[:9].assign(mos=rows["psnr"]), both_scores(rows[:9]), seed=3)
    with pytest.raises(GsiqaError, match="different labels"):
        summarize(tmp_path)


def test_no_result_replaces_an_input_or_a_runs_file(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run(Path("run"), rows[:9], both_scores(rows[:9]))
    write_csv(Path("correlations.csv"), rows[["mos", "psnr"]])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for command in (
        "summarize run --out run/metrics.csv",
        "summarize . --predictions run/predictions.csv",
        "summarize run --out x.csv --predictions ./x.csv",
        "correlate run --out run/../run/split.csv",
        "correlate run --report run",
        "compare run --report run/report.html",
        "correlate correlations.csv --report .",
    ):
        with pytest.raises(SystemExit, match=r"not be overwritten|two different results"):
            main(command.split())
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
