from dataclasses import replace

import pytest

import gsiqa
from gsiqa.cli.main import main
from gsiqa.errors import GsiqaError
from gsiqa.scoring import shrink
from gsiqa.splat.files import read_splat, write_ply
from tests.splats import cloud


@pytest.fixture
def full(tmp_path, monkeypatch):
    """With harmonics that add nothing."""
    monkeypatch.setattr(shrink, "FIT_VIEWS_OF_AN_OBJECT", 8)
    monkeypatch.setattr(shrink, "TRIAL_VIEWS", 3)
    model = cloud(600, 0, 4)
    write_ply(
        path := tmp_path / "full.ply",
        replace(model, harmonics=model.harmonics * [[1], *[[0.01]] * 3]),
    )
    return path


@pytest.mark.parametrize("name", ["small.spz", "small.ply"])
def test_the_file_passes_score_with_little_to_spare(full, name):
    views, out = {"size": 40, "frames": 4}, full.with_name(name)
    row = gsiqa.shrink(full, out, min={"psnr": 32}, **views).iloc[0]
    scored = gsiqa.score(out, "psnr", full, **views).iloc[0]
    assert 32 <= scored.psnr < 35 and scored.psnr == pytest.approx(row.psnr)
    assert row.gaussians == len(read_splat(out)) < 450
    assert out.stat().st_size == round(row.size_mb * 1e6) < full.stat().st_size / 2
    assert row.degree == 0 or name == "small.spz"


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [("--min psnr=99", "is below 99"), ("--min psnr=20 --max gaussians=2", "is above 2")],
)
def test_status_3_and_no_file_if_nothing_passes(full, bounds, cause, capsys):
    (out := full.with_name("old.spz")).write_text("old")
    with pytest.raises(SystemExit) as ended:
        main(["shrink", str(full), "--out", str(out), "--size", "24", *bounds.split()])
    assert ended.value.code == 3 and cause in capsys.readouterr().err
    assert out.read_text() == "old"


def test_what_is_refused_before_the_search(full):
    (link := full.with_name("link.ply")).symlink_to(full)
    for out, bound, cause in [
        (full, "psnr=30", "will not be overwritten"),
        (link, "psnr=30", "will not be overwritten"),
        (full.with_suffix(".sog"), "psnr=30", "written as .spz or .ply"),
        (full / "a.spz", "psnr=30", "cannot be written"),
        (full.with_suffix(".spz"), "pnsr=30", "Did you mean 'psnr'"),
    ]:
        with pytest.raises(GsiqaError, match=cause):
            gsiqa.shrink(full, out, min=bound)
