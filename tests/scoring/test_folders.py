"""`gsiqa score` on folders as the tools write them."""

import doctest
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

import gsiqa
from gsiqa.analysis.fusion import write_fusion
from gsiqa.analysis.fusion.formula import Fusion, Term
from gsiqa.api import scoring as api
from gsiqa.io import file_names
from gsiqa.io.files import cache_root
from gsiqa.scoring.scorers.metric import MetricScorer
from tests import commands
from tests.scoring.pictures import save
from tests.scoring.renders import BASE, pair, psnr, score, write_pairs


@pytest.fixture
def model(tmp_path):
    """A gaussian-splatting model of the scene that is itself called `train`."""
    for split, numbers in {"train": (1, 2, 3), "test": (8, 9)}.items():
        folder = tmp_path / "train" / split / "ours_30000"
        names = {f"{place:05}.png": number for place, number in enumerate(numbers)}
        write_pairs(folder / "renders", folder / "gt", names)
    save(tmp_path / "train" / "input" / "photo.png", BASE)
    return tmp_path / "train"


def test_training_and_novel_views_get_their_own_means(model, tmp_path, capsys):
    score(model, "--scorer", "PSNR", "--split", "all", "--out", tmp_path / "scores.csv")
    table = pd.read_csv(tmp_path / "scores.csv")
    assert list(table) == ["id", "psnr", "scene", "iteration", "set", "view", "error"]
    assert table["id"][0] == "test/ours_30000/renders/00000.png"
    assert list(table["view"]) == ["novel"] * 2 + ["train"] * 3
    assert list(table["psnr"]) == psnr(8, 9, 1, 2, 3)
    means = capsys.readouterr().out.splitlines()[-2:]
    assert means[0].split() == ["test/ours_30000", "novel", "2", f"{table['psnr'][:2].mean():.4f}"]
    assert means[1].split()[:3] == ["train/ours_30000", "train", "3"]


@pytest.mark.parametrize("stem", ["renders/val_step29999", "renders/compress_step9", "eval_img"])
def test_side_by_side_pictures_have_their_reference_on_the_left(tmp_path, metric, stem):
    for number in (1, 2):
        save(tmp_path / f"{stem}_{number:04}.png", np.hstack(pair(number)[::-1]))
    save(tmp_path / "eval_depth_0001.png", BASE)
    table = gsiqa.score(tmp_path, ["psnr", metric("brisque")])
    assert list(table["psnr"]) == psnr(1, 2)
    assert list(table["brisque"]) == [metric("brisque")(pair(n)[0]) for n in (1, 2)]
    assert set(table["set"] + " " + table["view"]) == {f"{stem} novel"}


def test_nerfstudio_keeps_subfolders_and_leaves_depth_alone(tmp_path):
    write_pairs(tmp_path / "test/rgb", tmp_path / "test/gt-rgb", {"a/f.png": 1, "b/f.png": 2})
    save(tmp_path / "test/depth/a/f.png", BASE)
    assert list(gsiqa.score(tmp_path, "psnr")["psnr"]) == psnr(1, 2)


def test_a_nerfbaselines_archive_is_read_and_leaves_nothing(tmp_path):
    write_pairs(tmp_path / "p/color", tmp_path / "p/gt-color", {"cam/a.png": 4, "b.png": 5})
    (tmp_path / "out").mkdir()
    for name in ("predictions-30000.tar.gz", "predictions-30000-train.tar.gz"):
        with tarfile.open(tmp_path / "out" / name, "w:gz") as tar:
            tar.add(tmp_path / "p", arcname=".")
    table = gsiqa.score(tmp_path / "out", "psnr", split="all")
    assert list(table["psnr"]) == psnr(5, 4, 5, 4)
    assert list(table["view"]) == ["train"] * 2 + ["novel"] * 2
    assert table["id"][3] == "predictions-30000.tar.gz/color/cam/a.png"
    assert not [path for path in (cache_root() / "unpacked").iterdir() if path.is_dir()]
    archive = tmp_path / "out" / name
    archive.write_bytes(archive.read_bytes()[:3000])
    with pytest.raises(gsiqa.GsiqaError, match="Cannot unpack"):
        gsiqa.score(archive, "psnr")


def test_plain_folders_pair_by_name_and_never_by_position(tmp_path):
    names = [
        ("2.png", "2.bmp"),
        ("10.png", "10.tif"),
        ("B.PNG", "b.png"),
        ("=é.png", "=e\u0301.png"),
    ]
    for number, files in enumerate(names, 1):
        for folder, name, pixels in zip(("ours", "ours/gt"), files, pair(number), strict=True):
            save(tmp_path / folder / name, pixels)
    (tmp_path / "ours" / "._2.png").write_text("a resource fork")
    out = tmp_path / "a, b=c.csv"
    score(tmp_path / "ours", "--reference", tmp_path / "ours/gt", "--scorer", "psnr", "--out", out)
    table = pd.read_csv(out).set_index("id")
    assert list(table["psnr"][["2.png", "10.png", "B.PNG", "'=é.png"]]) == psnr(1, 2, 3, 4)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: (f / "gt/00001.png").unlink(), r"no reference in .*\n.*renders.00001.png"),
        (lambda f: (f / "renders/00001.png").unlink(), r"no render in .*\n.*gt.00001.png"),
        (lambda f: save(f / "gt/00001.png", BASE[:30]), "00001.png is 48×40, and .* is 48×30"),
        (lambda f: save(f / "gt/00001.jpg", BASE), r"no render in .*\n.*gt.00001.jpg"),
        (lambda f: [p.unlink() for p in f.glob("*/*")], "ours_30000 is empty: without --eval"),
        (lambda f: [shutil.rmtree(p) for p in f.parents[1].iterdir()], "has no images or videos"),
        (lambda f: [shutil.rmtree(p) for p in f.parents[1].glob("t*/*/gt")], "needs a reference"),
        (lambda f: f.parents[1].rename(f.parents[2] / "trains"), "Did you mean 'trains'"),
    ],
)
def test_a_wrong_folder_is_named(model, spoil, cause):
    spoil(model / "test" / "ours_30000")
    with pytest.raises(SystemExit, match=cause):
        score(model, "--scorer", "psnr")


def test_an_unreadable_file_keeps_its_row_and_fails_the_command(model, toy_run, tmp_path):
    for name in ("renders/00001.png", "gt/00002.png"):
        file = model / "train/ours_30000" / name
        file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(SystemExit, match=r"\(2\):\n.*00001.png: Cannot read"):
        score(
            model,
            "--scorer",
            "psnr",
            "--scorer",
            toy_run / "best.ckpt",
            "--split=all",
            "--out",
            tmp_path / "o.csv",
        )
    table = pd.read_csv(tmp_path / "o.csv")
    assert list(table["psnr"][:3]) == psnr(8, 9, 1)
    assert list(table["error"].notna()) == [False] * 3 + [True] * 2
    assert list(table["tiny_cnn"].isna()) == [False] * 3 + [True, False]


def test_an_interrupted_job_goes_on_and_notices_a_changed_file(model, monkeypatch):
    totals, total = [], MetricScorer.total

    def interrupted_once(scorer, tally):
        totals.append(tally)
        if len(totals) == 4:
            raise KeyboardInterrupt
        return total(scorer, tally)

    monkeypatch.setattr(MetricScorer, "total", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        gsiqa.score(model, "psnr", split="all")
    save(model / "test/ours_30000/renders/00000.png", pair(8)[1] + 20)
    assert list(gsiqa.score(model, "psnr", split="all")["psnr"]) == psnr(20, 9, 1, 2, 3)
    assert len(totals) == 4 + 3


def test_a_saved_fusion_is_a_scorer(model, tmp_path):
    def fusion(*metrics):
        terms = [Term(metric=name, origin=1, unit=2) for name in metrics]
        write_fusion(tmp_path / "mix.json", Fusion(name="x", combine="sum", terms=terms))
        return tmp_path / "mix.json"

    table = gsiqa.score(model, ["ssim", "psnr", fusion("PSNR", "ssim")])
    np.testing.assert_allclose(table["mix"], (table["psnr"] + table["ssim"] - 2) / 2)
    assert gsiqa.load(tmp_path / "mix.json")(*pair(8)) == pytest.approx(table["mix"][0])
    with pytest.raises(gsiqa.GsiqaError, match="no built-in metric"):
        gsiqa.load(fusion("psnr", "endpoint:any"))


def test_eval_turns_each_metric_by_its_direction(tmp_path, weights):
    rows = []
    for number in range(1, 13):
        write_pairs(tmp_path / "r", tmp_path / "gt", {f"{number}.png": 4 * number})
        files = {"file": f"r/{number}.png", "reference": f"gt/{number}.png"}
        rows.append({**files, "scene": f"s{number % 3}", "mos": 50 - number})
    pd.DataFrame(rows).to_csv(tmp_path / "labels.csv")
    job = [*commands.on_table(tmp_path / "labels.csv", tmp_path / "run"), "split=none"]
    with pytest.raises(SystemExit, match="ms_ssim: 48×40 is below its 161 pixels"):
        commands.evaluate("scorers=[psnr,lpips_alex,ms_ssim]", f"weights={weights}", *job)
    srcc = pd.read_csv(tmp_path / "run/metrics.csv").set_index("scorer")["srcc"]
    assert srcc["psnr"] == pytest.approx(1)
    assert srcc["lpips_alex"] > 0.9
    assert np.isnan(srcc["ms_ssim"])
    assert len(commands.predictions(tmp_path / "run")) == 12


def test_every_out_is_written(model, tmp_path):
    files = [tmp_path / f"scores.{kind}" for kind in ("csv", "md", "json")]
    score(model, "--scorer", "psnr", *(part for file in files for part in ("--out", file)))
    assert list(pd.read_csv(files[0])["psnr"]) == psnr(8, 9)
    assert files[1].read_text().count(".png") == 2
    assert list(pd.read_json(files[2])["psnr"]) == psnr(8, 9)
    with pytest.raises(gsiqa.GsiqaError, match="tables are written as"):
        gsiqa.score(model, "psnr", out=tmp_path / "scores.html")
    assert not (tmp_path / "scores.html").exists()


def test_no_file_that_is_read_is_overwritten(tmp_path):
    write_pairs(tmp_path / "color", tmp_path / "gt-color", {"a.png": 1})
    (tmp_path / "info.json").write_text("{}")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "gt-color/a.png")
    terms = [Term(metric="psnr", origin=1, unit=2)]
    write_fusion(tmp_path / "mix.json", Fusion(name="x", combine="sum", terms=terms))
    for name in ("info.json", "link.csv", "mix.json"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(gsiqa.GsiqaError, match="will not be overwritten"):
            gsiqa.score(tmp_path, tmp_path / "mix.json", out=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("module", [api, file_names])
def test_the_docstrings_examples_hold(module):
    results = doctest.testmod(module)
    assert results.attempted
    assert not results.failed
