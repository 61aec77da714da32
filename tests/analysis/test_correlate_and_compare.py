import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gsiqa.analysis.scores.table import SHARED_SCENES
from gsiqa.analysis.stats.logistic import fit_logistic


def test_every_subset_method_and_view_has_scipys_figures(study, save, gsiqa):
    found = gsiqa("correlate", save(study), "--scorer", "DISTS")
    columns = ["scorer", "subset", "n", "srcc", "plcc", "krcc", "plcc_fitted", "rmse"]
    assert list(found)[:8] == columns
    parts = {
        "all": study,
        **{name: study[study["subset"] == name] for name in ("geometry", "color")},
    }
    parts |= {f"{by}={key}": rows for by in ("method", "view") for key, rows in study.groupby(by)}
    assert found["subset"].tolist() == list(parts)
    for row, rows in zip(found.itertuples(), parts.values(), strict=True):
        tests = (stats.spearmanr, stats.pearsonr, stats.kendalltau)
        expected = [test(-rows["dists"], rows["mos"])[0] for test in tests]
        assert [row.srcc, row.plcc, row.krcc] == pytest.approx(expected)
        assert row.krcc_low < row.krcc < row.krcc_high


def test_a_wrong_direction_stays_negative_and_is_named(study, save, gsiqa, capsys):
    path = save(study[["mos"]].assign(mine=study["dists"]))
    assert gsiqa("correlate", path)["srcc"][0] < -0.9
    printed = capsys.readouterr().out
    assert "and so negative: mine" in printed and "no scene column" in printed
    assert gsiqa("correlate", path, "--lower-is-better", "mine")["srcc"][0] > 0.9


def test_a_clear_lead_a_copy_and_too_few_scenes(study, save, gsiqa):
    study["copy"] = 2 * study["psnr"]
    found = gsiqa("compare", save(study), "--scorer", "psnr", "--scorer", "dists", "copy")
    assert list(found)[:6] == ["a", "b", "difference", "low", "high", "verdict"]
    assert list(found["verdict"]) == ["dists is better", "no difference shown", "dists is better"]
    srcc = study.corr("spearman", numeric_only=True)["mos"]
    assert found["difference"][0] == pytest.approx(srcc["psnr"] + srcc["dists"])

    few = gsiqa("compare", save(study[study["scene"] < "scene 4"]), "--scorer", "psnr", "dists")
    assert few["verdict"][0] == "too few scenes to tell" and np.isnan(few["low"][0])


def test_the_p1401_figures_follow_their_formulas(study, save, gsiqa):
    rows = study[:30].assign(ci95=0.3)
    found = gsiqa("compare", save(rows), "--scorer", "vmaf", "dists").iloc[0]
    mos = rows["mos"].to_numpy()
    fitted = [fit_logistic(rows[name].to_numpy(), mos).values for name in ("vmaf", "dists")]
    z = np.diff([np.arctanh(stats.pearsonr(f, mos)[0]) for f in fitted])[0] / np.sqrt(2 / 27)
    squares = [np.sum((f - mos) ** 2) / 26 for f in fitted]
    outliers = [np.sum(abs(f - mos) > 0.3) for f in fitted]
    counts = [[count, 30 - count] for count in outliers]
    expected = {
        "rmse_a": np.sqrt(squares[0]),
        "rmse_star_b": np.sqrt(np.sum(np.maximum(abs(fitted[1] - mos) - 0.3, 0) ** 2) / 26),
        "p1401_plcc_fitted_p": 2 * stats.norm.sf(abs(z)),
        "p1401_rmse_p": 2 * stats.f.sf(max(squares) / min(squares), 26, 26),
        "p1401_outlier_ratio_p": stats.chi2_contingency(counts, correction=False).pvalue,
    }
    assert dict(found[list(expected)]) == pytest.approx(expected, rel=1e-3)


def test_a_run_that_shared_scenes_is_still_flagged(study, save, gsiqa, capsys):
    save(pd.DataFrame({"scorer": ["vmaf"], "note": [SHARED_SCENES]}), "metrics.csv")
    gsiqa("compare", save(study[:24], "predictions.csv").parent)
    assert re.search(f"test of vmaf in .* {SHARED_SCENES}", capsys.readouterr().out)


def test_a_table_is_not_overwritten_by_its_result(study, save, gsiqa):
    with pytest.raises(SystemExit, match="will not be overwritten"):
        gsiqa("correlate", save(study, "out.csv"))


def test_a_comparison_opens_with_its_finding_and_prints_no_p_of_zero(
    study, save, gsiqa, capsys, tmp_path
):
    gsiqa("compare", save(study), "--report", tmp_path / "page.html")
    printed, page = capsys.readouterr().out, (tmp_path / "page.html").read_text()
    first = printed.splitlines()[0]
    assert first.startswith("dists agrees best with the MOS") and first in page
    assert first.endswith("shown to be better than vmaf and psnr.")
    assert "<0.0001" in printed and "&lt;0.0001" in page
    assert " 0.0000" not in printed and ">0.0000" not in page
