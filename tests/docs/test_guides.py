import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from scipy import stats

from gsiqa.backbones.weights import WeightStore
from gsiqa.cli.main import main
from gsiqa.manifest import COMPUTED
from tests import commands
from tests.docs.follow import follow
from tests.scoring.pictures import write_weights

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    main(["sample", str(folder := tmp_path_factory.mktemp("sample"))])
    return folder


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    return WeightStore(write_weights(tmp_path_factory.mktemp("weights")))


@pytest.fixture
def guide(sample, stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(WeightStore, "timm", lambda _, name: stand_ins._in_folder(name, ""))
    yield lambda name: follow(f"docs/{name}.md", sample)
    torch.use_deterministic_algorithms(False)
    commands.forget_plugin("grain")


def test_the_sample_replaces_nothing(sample):
    with pytest.raises(SystemExit, match="Name a new or empty folder"):
        main(["sample", str(sample)])


def test_splats(guide):
    guide("splats")
    shown = re.search(r"^web\.spz +(\d.*)", (commands.ROOT / "docs/splats.md").read_text(), re.M)
    (row,) = pd.read_json("result.json").to_dict("records")
    assert row["passed"] and row["psnr"] == pytest.approx(float(shown[1].split()[1]), abs=0.01)
    assert "harmonics dropped from degree 2 to 1" in Path("report.html").read_text()
    assert Path("small.spz").stat().st_size < Path("sample/web.spz").stat().st_size


def test_table(guide, capsys):
    guide("table")

    def psnr(render):
        pair = [
            np.asarray(Image.open(p), float) for p in (render, str(render).replace("renders", "gt"))
        ]
        return 10 * np.log10(255**2 / np.mean(np.subtract(*pair) ** 2))

    mean = np.mean([psnr(each) for each in Path("sample/output/matte").rglob("renders/*.png")])
    assert rf"matte & \underline{{{mean:.2f}}}" in Path("table.tex").read_text()
    printed, page = capsys.readouterr().out, (commands.ROOT / "docs/table.md").read_text()
    assert re.search(r"Layout:.*?runs\n```", page, re.DOTALL)[0].removesuffix("```") in printed
    assert list(Path("figures").glob("*.pdf"))


def test_train(guide):
    guide("train")
    beside, pruned = commands.predictions(Path("beside")), pd.read_csv("pruned.csv")
    assert np.allclose(beside["splatqa"], commands.predictions(Path("run"))["splatqa"], atol=0.01)
    assert {"psnr", "ssim"} < set(beside) and pruned["splatqa"].count() == 12


def test_study(guide):
    guide("study")
    labels = pd.read_csv("study/labels.csv")
    assert list(labels)[:5] == ["id", "mos", "std", "ci95", "n"]
    assert len(labels) == 66 and set(labels["n"]) == {1}
    assert set(labels["label_source"]) == {COMPUTED} and set(labels["view"]) == {"train", "novel"}
    votes = pd.concat(map(pd.read_csv, Path("study/votes").glob("*.csv")))
    means = votes[votes["practice"] == "no"].groupby("id")["vote"].mean()
    assert labels["mos"].tolist() == means[labels["id"]].tolist()
    assert np.allclose(labels["dmos"], means[labels["reference"]].to_numpy() - labels["mos"])
    # The votes went to the pictures that were shown.
    scores = pd.read_csv("scores.csv")
    assert stats.spearmanr(scores["psnr"], scores["mos"]).statistic > 0.9
    assert "Training against novel views" in Path("study.html").read_text()
    assert all(COMPUTED in Path(page).read_text() for page in ("metrics.html", "codecs.html"))


def test_reproduce(guide):
    guide("reproduce")
    ran = pd.read_csv("table4/table.csv").dropna(subset="srcc")
    assert set(ran["scorer"]) == {"psnr", "ssim", "stairiqa"}
    assert set(ran["split"]) == {"paper", "scene"}


def test_clusters(guide):
    guide("clusters")
    held_out, labels = pd.read_csv("out_of_fold.csv"), pd.read_csv("sample/ratings/labels.csv")
    assert sorted(held_out["id"]) == sorted(labels["path"])


def test_own_network(guide):
    guide("own-network")
    assert {"grain", "psnr"} < set(commands.predictions(Path("beside")))


def test_loss(guide, capsys):
    guide("loss")
    first, _, last = map(float, capsys.readouterr().out.split())
    assert last < first
