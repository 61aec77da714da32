"""Bounds, and the statuses that a pipeline sees."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gsiqa
from gsiqa.scoring.gate import Gate
from tests.scoring.renders import psnr, score, write_pairs


@pytest.fixture
def job(tmp_path):
    write_pairs(tmp_path / "r", tmp_path / "gt", {"a.png": 2, "b.png": 8})
    return [tmp_path / "r", "--reference", tmp_path / "gt", "--out", tmp_path / "o.json"]


def test_a_bound_names_its_scorer_and_a_breach_is_status_3(job, capsys):
    score(*job, "--scorer", "ssim", "--min", "PSNR=30", "--max", "size_mb=1")
    with pytest.raises(SystemExit) as ended:
        score(*job, "--scorer", "ssim", "--min", "psnr=35", "--min", "psnr=20")
    rows = json.loads(job[-1].read_text())
    assert ended.value.code == 3 and "b.png: psnr 30.07 is below 35" in capsys.readouterr().out
    assert [row["psnr"] for row in rows] == psnr(2, 8)
    assert [row["passed"] for row in rows] == [True, False]


def test_a_failed_row_never_passes_and_is_status_1(job):
    (job[0] / "a.png").write_bytes(b"damaged")
    with pytest.raises(SystemExit, match=r"a\.png"):
        score(*job, "--scorer", "psnr", "--max", "size_mb=1")
    rows = json.loads(job[-1].read_text())
    assert [(row["psnr"] is None, row["passed"]) for row in rows] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        *((text, "a column and a number") for text in ("psnr", "psnr=nan", "psnr>=3", "=3")),
        ("pnsr=3", "Did you mean 'psnr'"),
        ("psnr_worst=3", "only a splat has views"),
        ("gaussians=3", "Unknown column"),
    ],
)
def test_a_wrong_bound_is_refused_before_the_work(job, bound, cause):
    with pytest.raises(SystemExit, match=cause):
        score(*job, "--scorer", "psnr", "--min", bound)
    assert not job[-1].exists()


@given(st.floats(), st.floats(allow_nan=False, allow_infinity=False))
def test_a_value_passes_just_if_it_is_within_its_bound(value, bound):
    assert (not Gate.of({"x": bound}).breaches({"x": value})) == (value >= bound)
    assert (not Gate.of(None, {"x": bound}).breaches({"x": value})) == (value <= bound)
    assert Gate.of({"x": bound}).breaches({"y": math.inf})


def test_bounds_that_nothing_can_meet_are_refused():
    with pytest.raises(gsiqa.GsiqaError, match="No psnr"):
        Gate.of("psnr=40", "psnr=30")
