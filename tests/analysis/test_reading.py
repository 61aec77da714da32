import numpy as np
import pandas as pd
import pytest

from gsiqa import catalogue
from gsiqa.analysis.scores.directions import known_direction
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.read import read_scores
from gsiqa.errors import GsiqaError
from gsiqa.io.tables import grids

SCORERS = ["psnr", "dists", "vmaf"]


def read(*paths, **options):
    return read_scores(paths, ScoreReading(**options))


def assert_holds(table, study):
    assert table.scores.to_numpy() == pytest.approx(study[SCORERS].to_numpy())
    assert table.labels == pytest.approx(study["mos"])
    assert table.rows["scene"].nunique() == 10
    assert list(table.higher_is_better.values()) == [True, False, True]


def test_a_table_as_people_save_it(study, save, tmp_path):
    messy = study.rename(columns=lambda name: f" {name.upper()} ").assign(Subject_1=3, std=0.5)
    messy.loc[::3, " SCENE "] = messy[" SCENE "].str.title().str.replace(" ", "_") + " "
    messy.loc[len(messy), [" SCENE ", " MOS "]] = "Average", 3.0
    messy.loc[len(messy), " SCENE "] = "Source: our own study"
    path = save(messy, sep=";", decimal=",", lineterminator="\r\n")
    path.write_bytes("Résultats;;\r\n\r\n".encode("utf-8-sig") + path.read_bytes())
    table = read(path)
    assert_holds(table, study)
    assert table.rows["id"].iloc[1] == "00001.png" and table.unused == ("Subject_1", "std")
    assert "lone cells: row 244, 245" in table.notes[0]

    study.to_excel(tmp_path / "book.xlsx", index=False, startrow=2)
    assert_holds(read(tmp_path / "book.xlsx"), study)


def test_labels_scores_and_folds_are_joined_by_id(study, save):
    labels = save(study.drop(columns=SCORERS).assign(id=study["id"].str[:-4]), "labels.csv")
    first = save(study[["id", "psnr", "dists"]][::-1], "first.csv")
    folds = [save(study[["id", "mos", "vmaf"]][start::2], f"{start}.csv") for start in (0, 1)]
    assert_holds(read(labels, first, *folds), study)


def test_two_runs_of_one_model_stay_apart(study, save):
    runs = [
        save(study[["id", "scene", "mos"]].assign(maniqa=study[name]), f"{name}.csv")
        for name in ("psnr", "vmaf")
    ]
    table = read(*runs, scorers=["maniqa"])
    assert table.scorers == ["maniqa_1", "maniqa_2"] and "vmaf.csv" in table.notes[1]
    assert table.scores["maniqa_2"].to_numpy() == pytest.approx(study["vmaf"])


def test_a_long_table_gets_a_column_for_each_model(study, save):
    long = study.melt(["id", "scene", "mos"], SCORERS, "model", "score")
    assert_holds(read(save(long), scorers=SCORERS), study)


def test_gaps_are_missing_values_and_rows_can_be_chosen(study, save):
    gaps = study.astype({"psnr": object})
    gaps.loc[:3, "psnr"] = ["", "N/A", "inf", "-"]
    table = read(save(gaps), only=[("scene", "Scene_0"), ("scene", "scene 1"), ("view", "test")])
    assert len(table.rows) == 24 and table.scores["psnr"].isna().sum() == 2


@pytest.mark.parametrize(
    ("header", "rises"),
    [
        *((name, entry.higher_is_better) for name, entry in catalogue.METRICS.items()),
        *[("PSNR_Y", True), ("IWSSIM", True), ("run1/LPIPS (vgg)", False), ("pyiqa:niqe", False)],
        *[("mine ↓", False), ("1-LPIPS", None), ("ssim_loss", None), ("psnr_lpips", None)],
    ],
)
def test_directions_of_known_metrics(header, rises):
    assert known_direction(header) is rises


def test_declared_directions_and_dmos_turn_the_scores(study, save):
    path = save(study.rename(columns={"mos": "DMOS", "vmaf": "mine"}))
    table = read(path)
    assert np.sign(table.turned() / table.scores).iloc[0].tolist() == [-1, 1, -1]
    assert "No direction is known for mine" in table.notes[-1]
    table = read(path, directions={"dmos": True, "Mine": False})
    assert np.sign(table.turned() / table.scores).iloc[0].tolist() == [1, -1, -1]
    assert table.notes == ()


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        (["scene,mos,psnr\na,1,30\na,2,3O"], {}, r"column psnr.*\n  row 3: '3O' is not a number"),
        (["scene,mos,psnr\na,1,30\n,2,31"], {}, r"no scene \(1\):\n.*0.csv, row 3"),
        (["scene,rating,psnr\na,1,30"], {}, "no mos or dmos column.*--column mos=HEADER"),
        (["scene,mos,psnr\na,1,30"], {"scorers": ["psrn"]}, "Did you mean 'psnr'"),
        (["scene,mos,psnr\na,1,30"], {"directions": {"x": False}}, "Unknown column"),
        (["scene,mos,psnr\na,1,30"], {"columns": {"scen": "mos"}}, "Did you mean 'scene'"),
        (["scene,mos,psnr\na,1,30"], {"only": [("scene", "b")]}, "Unknown scene 'b'"),
        (["scene,mos,remark\na,1,fine"], {}, "no column of scores"),
        (["scene,mos,psnr"], {}, "a header and no rows"),
        (["id,mos\nx/a,1", "id,psnr\na,30"], {}, "joined by id; these start with x/a and a"),
        (["id,mos,psnr\na,1,30", "id,mos\na,2"], {}, r"1.csv, row 2: the mos is 2.0"),
        (["id,mos\na,1\na,2", "id,psnr\na,30"], {}, "row 3: the id 'a' is repeated"),
        (["id,mos\na.png,1\na.jpg,2", "id,psnr\na,30"], {}, "a could be a.jpg or a.png"),
        (["id,mos\na,1", "scene,psnr\na,30"], {}, "no id or file column"),
    ],
)
def test_faults_are_named(tmp_path, texts, options, cause):
    paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    with pytest.raises(GsiqaError, match=cause):
        read(*paths, **options)


def test_limits_are_refused(study, save, monkeypatch):
    wide = pd.DataFrame(np.ones((3, 201))).add_prefix("model ").assign(mos=1)
    with pytest.raises(GsiqaError, match="201 columns of scores; the limit is 200"):
        read(save(wide))
    monkeypatch.setattr(grids, "MAX_ROWS", 100)
    with pytest.raises(GsiqaError, match="more than the 100 rows"):
        read(save(study))
