"""A table of files as the input."""

import pandas as pd
import pytest

import gsiqa
from tests.scoring.renders import psnr, score, write_pairs


@pytest.fixture
def folder(tmp_path):
    write_pairs(tmp_path / "r", tmp_path / "gt", {"a_x.png": 2, "b_y.png": 4})
    return tmp_path


def test_its_rows_and_columns_are_kept_with_or_without_labels(folder):
    (folder / "t.csv").write_text(
        "File;GT;Scene;MOS;code;psnr\nr\\b_y.png;gt/b_y.png;01;3,5;007;1\nr/a_x;gt/a_x.png;2;;=1;2\n"
    )
    score(folder / "t.csv", "--scorer", "psnr", "--out", folder / "o.csv")
    table = pd.read_csv(folder / "o.csv", dtype={"Scene": str})
    assert list(table) == [
        "id",
        "psnr",
        "File",
        "GT",
        "Scene",
        "MOS",
        "code",
        "psnr_given",
        "error",
    ]
    assert list(table["psnr"]) == psnr(4, 2)
    assert (list(table["Scene"]), list(table["code"])) == (["01", "2"], ["007", "'=1"])
    assert list(table["MOS"].fillna(0)) == [3.5, 0]


def test_references_roots_and_patterns_may_come_from_options(folder):
    (folder / "t.csv").write_text("id,picture\n7,a_x.png\n8,b_y.png\n")
    options = {"root": folder / "r", "column": {"path": "picture"}, "pattern": "SCENE_METHOD"}
    table = gsiqa.score(folder / "t.csv", "psnr", folder / "gt", **options)
    assert list(table["psnr"]) == psnr(2, 4)
    assert table[["id", "scene", "method"]].to_numpy().tolist() == [[7, "a", "x"], [8, "b", "y"]]


def test_a_missing_file_is_named_with_its_row(folder):
    (folder / "t.csv").write_text("path,reference\nr/a_x.png,gt/a_x.png\nr/c.png,gt/a_x.png\n")
    with pytest.raises(gsiqa.GsiqaError, match=r"row 3: r/c.png is missing\n.*--root"):
        gsiqa.score(folder / "t.csv", "psnr")
    with pytest.raises(gsiqa.GsiqaError, match="only path"):
        gsiqa.score([folder / "t.csv", folder / "r"], "psnr")
