import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from gsiqa.analysis.fusion import read_fusion
from gsiqa.analysis.fusion.calibrate import METHODS, calibrate, ridge_weights
from gsiqa.errors import GsiqaError


def papers_fusions(calibration, test):
    known, new = (np.stack([1 - rows["dists"], rows["vmaf"]], 1) for rows in (calibration, test))
    scaled = {
        "mm": (new - known.min(0)) / (known.max(0) - known.min(0)),
        "z": (new - known.mean(0)) / known.std(0),
    }
    combined = {"avg": np.mean, "min": np.min}
    return {f"{c}_{s}": how(x, axis=1) for c, how in combined.items() for s, x in scaled.items()}


@pytest.mark.parametrize("method", METHODS[:4])
def test_one_table_against_another_is_the_papers_formula(study, save, gsiqa, tmp_path, method):
    study = study.drop(columns="subset")
    calibration, test = study[:120], study[120:].assign(vmaf=lambda rows: 2 * rows["vmaf"])
    tables = [save(calibration), "--test", save(test.rename(columns=str.upper), "test.csv")]
    found = gsiqa(
        "fuse",
        *tables,
        "--method",
        method,
        "--save",
        tmp_path / "mine.json",
    )
    found = found.set_index("scorer")
    assert list(found.index) == [*METHODS, "PSNR", "DISTS", "VMAF"]
    expected = papers_fusions(calibration, test)[method]
    assert found["plcc"][method] == pytest.approx(stats.pearsonr(expected, test["mos"])[0])

    fusion = read_fusion(tmp_path / "mine.json")
    assert (fusion.name, fusion.metrics) == ("mine", ("dists", "vmaf"))
    assert fusion.apply(test) == pytest.approx(expected)
    assert fusion.apply(test.iloc[0]) == pytest.approx(expected[0])
    assert np.isnan(fusion.apply({"dists": np.nan, "vmaf": 1}))


def test_test_rows_do_not_reach_the_calibration(study, save, gsiqa, tmp_path):
    study = study[["scene", "mos", "dists", "vmaf"]]
    found = gsiqa("fuse", save(study), "--save", tmp_path / "f.json")
    first = read_fusion(tmp_path / "f.json")
    assert (len(first.scenes), found["scenes"][0]) == (8, 2) and "too few" in found["note"][0]
    study.loc[~study["scene"].isin(first.scenes), ["mos", "vmaf"]] *= -3
    gsiqa("fuse", save(study), "--save", tmp_path / "f.json")
    assert read_fusion(tmp_path / "f.json") == first


def test_all_folds_test_each_row_once_and_ridge_finds_the_better_metric(study, save, gsiqa):
    path = save(study.drop(columns="subset"))
    found = gsiqa("fuse", path, "--scorer", "psnr", "dists", "--fold", "all").set_index("scorer")
    assert (found["n"] == len(study)).all()
    assert found["srcc"]["ridge"] > found["srcc"]["avg_mm"] + 0.03


def test_pooled_folds_do_not_mistake_their_offsets_for_error(study, save, gsiqa):
    # Every fusion of one metric and its copy ranks as the metric does, however scenes differ.
    rows = study[:72].assign(vmaf=-study["dists"], mos=study["mos"] + 5 * (study.index // 24))
    found = gsiqa("fuse", save(rows.drop(columns="subset")), "--fold", "all").set_index("scorer")
    assert found["srcc"][list(METHODS)].tolist() == pytest.approx([found["srcc"]["dists"]] * 5)


@given(st.integers(0, 10**6), st.sampled_from([0.001, 0.3, 10]))
def test_ridge_is_the_least_bounded_loss(seed, penalty):
    rng = np.random.default_rng(seed)
    z = stats.zscore(rng.normal(size=(30, 3)))
    y = 5 + z @ rng.normal(size=3) + rng.normal(size=30)

    def loss(w):
        return np.mean((z @ w + y.mean() - y) ** 2) + penalty * w @ w

    best = optimize.minimize(loss, np.ones(3), bounds=[(0, None)] * 3, tol=1e-12)
    assert ridge_weights(z, y, penalty) == pytest.approx(best.x, abs=1e-4)


def test_a_metric_that_only_tells_scenes_apart_is_penalised_hard(study):
    # Across scenes this is noise, though a split of rows would find it useful.
    rng = np.random.default_rng(3)
    scenes = np.repeat(np.arange(6), 40)
    values = study[[]].assign(**{name: rng.normal(size=6)[scenes] for name in "abcd"})
    quality = rng.normal(size=6)[scenes]
    found = calibrate(values, dict.fromkeys("abcd", True), quality, scenes.astype(str))
    assert found["ridge"].penalty >= 1


def test_saved_columns_get_their_scorers_names(study, save, gsiqa, tmp_path, capsys):
    names = {"dists": "LPIPS", "vmaf": "MS-SSIM", "level": "color_mos"}
    path = save(study[["scene", "mos", *names]].rename(columns=names))
    gsiqa("fuse", path, "--save", tmp_path / "f.json")
    assert "--use LPIPS=SCORER" in capsys.readouterr().out
    gsiqa("fuse", path, "--save", tmp_path / "f.json", "--use", "lpips=lpips_alex")
    assert read_fusion(tmp_path / "f.json").metrics == ("lpips_alex", "ms_ssim")


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (lambda rows: rows, ["--scorer", "psnr"], "two metrics or more"),
        (lambda rows: rows.assign(vmaf=0), [], "vmaf is constant"),
        (lambda rows: rows[:48], [], "has 2 scenes"),
        (lambda rows: rows, ["--test-scene", "scene 11"], "Unknown scene"),
        (lambda rows: rows, ["--test-scene", "scene 1", "--fold", "2"], "Give one"),
    ],
)
def test_faults_are_named(study, save, gsiqa, change, arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        gsiqa("fuse", save(change(study)), *arguments)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "is not a fusion"),
        ({"format_version": 2}, "format version 2"),
        ({"terms": [{"metric": "psnr", "origin": 0, "unit": 0}]}, "damaged at terms.0.unit"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused(tmp_path, change, cause):
    content = {"format": "gsiqa fusion", "format_version": 1, "combine": "sum"}
    (tmp_path / "f.json").write_text(json.dumps(content | change))
    with pytest.raises(GsiqaError, match=cause):
        read_fusion(tmp_path / "f.json")
