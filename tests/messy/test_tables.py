"""The same table, however it was saved, gives every command the same result."""

import csv
import io
import unicodedata

import openpyxl
import pandas as pd
import pytest

from gsiqa.cli.main import main
from gsiqa.datasets.columns import one_spelling
from gsiqa.errors import GsiqaError
from gsiqa.io.tables import grids
from gsiqa.io.tables.read import read_table


def as_on_a_german_windows(table, path):
    table = table.replace("/", r"\\", regex=True).rename(columns=lambda name: f" {name.upper()} ")
    lines = table.to_csv(index=False, sep=";", decimal=",").splitlines()
    path.write_bytes(
        "\r\n".join(["Studie 3, März", "", *lines[:2], ";", *lines[2:]]).encode("utf-8-sig")
    )
    return path


def as_typed_with_tabs(table, path):
    table = table.replace(r"\.png$", "", regex=True)
    if "scene" in table:
        table.loc[::2, "scene"] = table["scene"].str.upper().str.replace(" ", "  ") + " "
    text = unicodedata.normalize("NFD", table.to_csv(index=False, sep="\t"))
    path.with_suffix("").write_text(text, "utf-16")
    return path.with_suffix("")


def as_a_workbook(table, path):
    book = openpyxl.Workbook()
    for row in [["Results"], [], list(table), *table.to_numpy().tolist()]:
        book.active.append([None, *row])
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


def test_every_reader_takes_a_table_as_people_save_it(reader, folder):
    table, result_of = reader
    table.to_csv(folder / "clean.csv", index=False)
    clean = result_of(folder / "clean.csv")
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(clean)) for cell in row)
    for save in (as_on_a_german_windows, as_typed_with_tabs, as_a_workbook):
        found = result_of(save(table, folder / "a=b, c.csv"))
        # A scorer keeps its header's letter case, and a vote's id its own ending.
        assert found.lower().replace(".png", "") == clean.lower().replace(".png", ""), save


def test_scene_names_stay_text_in_every_file_of_a_report(tables, folder, tmp_path):
    tables["scores"].to_csv(folder / "clean.csv", index=False)
    for command, *options in (["describe"], ["codecs", "--anchor=a"], ["correlate", "--by=scene"]):
        main([command, str(folder / "clean.csv"), *options, "--report", str(tmp_path / command)])
        page = (tmp_path / command / "report.html").read_text("utf-8")
        assert "&lt;script&gt;" in page and "00001" in page
    for path in tmp_path.glob("*/*.*"):
        assert path.suffix == ".csv" or b"<script>" not in path.read_bytes().replace(b"\\<", b"")
    for path in tmp_path.glob("*/*.csv"):
        cells = [cell for row in csv.reader(io.StringIO(path.read_text("utf-8"))) for cell in row]
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    ("names", "scenes"),
    [
        (["drjohnson", "Dr Johnson", "dr_johnson", "Dr. Johnson", "DR-JOHNSON."], 1),
        (["café", "cafe\u0301", "Cafe", "CAFÉ", "ca\u00adfé\u200e"], 1),
        (["Straße 2", "strasse2", "strasse_2"], 1),
        (["room_1_1", "room 1-1", "room11", "room1.1"], 3),
        (["HAC", "HAC++", "00001", "1", "-1", ".1"], 6),
    ],
)
def test_spellings_of_one_scene_are_one_scene(names, scenes):
    assert one_spelling("scene", pd.Series(names)).nunique() == scenes


def test_a_row_for_each_rater_may_be_as_wide_as_a_whole_study(tmp_path):
    names = [f"renders/scene/method/{number:05}.png" for number in range(5000)]
    rows = [["rater", *names], *([rater, *"12345" * 1000] for rater in "ab")]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, rows)))
    main(["mos", str(tmp_path / "t.csv"), "--out", str(tmp_path / "mos.csv")])
    assert pd.read_csv(tmp_path / "mos.csv")["mos"].tolist() == [1, 2, 3, 4, 5] * 1000


def test_too_many_rows_or_cells_are_refused(tmp_path, monkeypatch):
    (tmp_path / "long.csv").write_text("a\n" * (grids.MAX_ROWS + 1))
    book = openpyxl.Workbook()
    book.active["BZ1000000"] = "stray"
    book.save(tmp_path / "far.xlsx")
    for name in ("long.csv", "far.xlsx"):
        with pytest.raises(GsiqaError, match="5,000,000 rows or 50,000,000 cells"):
            read_table(tmp_path / name, ["a"])
    monkeypatch.setattr(grids, "MAX_CELLS", 100)
    (tmp_path / "ragged.csv").write_text("a,b,c,d\n" + "1\n" * 30)
    with pytest.raises(GsiqaError, match="100 cells"):
        read_table(tmp_path / "ragged.csv", ["a"])


@pytest.mark.parametrize("command", ["describe", "correlate", "mos", "fuse"])
@pytest.mark.parametrize(("out", "cause"), [("t.csv", "not be overwritten"), ("t.xlsx", "2")])
def test_no_command_writes_over_its_table_or_under_a_false_name(command, out, cause, tmp_path):
    (tmp_path / "t.csv").write_text("mine")
    with pytest.raises(SystemExit, match=cause):
        main([command, str(tmp_path / "t.csv"), "--out", str(tmp_path / "." / out)])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
