import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.errors import GsiqaError
from gsiqa.io.tables import grids
from gsiqa.io.tables.markup import write_table
from gsiqa.io.tables.numbers import parse_numbers
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.write import guard, read_csv, unguard, write_csv

KNOWN = ["file", "mos", "scene"]
CLEAN = "file,mos,scene\na.png,3.5,café\nb.png,4,007\n"
EXPECTED = [["a.png", "3.5", "café"], ["b.png", "4", "007"]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode(),
        CLEAN.replace(",", " | ").replace("\n", "\r").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("Scores, as of May\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(),
        CLEAN.replace("\n", ",\n").encode(),
        CLEAN.replace("b.png", "file,mos,scene\nb.png").encode(),
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content)
    assert read_table(tmp_path / "t.csv", KNOWN).cells.to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize("orient", ["records", "columns", "table"])
def test_json_as_pandas_writes_it(tmp_path, orient):
    frame = pd.DataFrame({"file": ["a.png", "b.png"], "mos": [3.5, 4], "scene": ["café", "007"]})
    (tmp_path / "t.json").write_text(frame.to_json(orient=orient))
    assert read_table(tmp_path / "t.json", KNOWN).cells[KNOWN].to_numpy().tolist() == EXPECTED


def test_workbook_rows_keep_the_numbers_that_excel_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes only"
    sheet = book.create_sheet("scores")
    for row in [[], ["Title"], [None, *KNOWN], [None, "a.png", 3.5, 12]]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    cells = read_table(tmp_path / "t.xlsx", KNOWN).cells
    assert cells.to_dict("index") == {4: {"file": "a.png", "mos": "3.5", "scene": "12"}}

    book.copy_worksheet(sheet).title = "again"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(GsiqaError, match=r"scores, again.*data\.sheet"):
        read_table(tmp_path / "t.xlsx", KNOWN)
    assert len(read_table(tmp_path / "t.xlsx", KNOWN, sheet="again").cells) == 1


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], KNOWN, ["a.png", 1, "garden"], ["b.png", 2], ["c.png", 3, "room"]]:
        book.active.append([None, *row])
    book.active.merge_cells("D3:D4")
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", KNOWN).cells["scene"].tolist() == [
        "garden",
        "garden",
        "room",
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "\n\n", "is empty"),
        ("t.csv", "file,mos\na.png,3,5\n", "row 2: 3 cells under 2 headers"),
        ("t.csv", "file,mos,mos\na.png,3,5\n", "more than one column called mos"),
        ("t.csv", 'file,mos,scene\na.png,3,"x\nb.png,4,y\n', "row 2: a quotation mark"),
        ("t.xlsx", "not a workbook", "Cannot read"),
        ("t.json", json.dumps([1, 2]), "list of objects"),
    ],
)
def test_faults_are_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(GsiqaError, match=cause):
        read_table(tmp_path / name, KNOWN)


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(grids.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(GsiqaError, match="256 MB"):
        read_table(tmp_path / "t.csv", KNOWN)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3,25", "1,234"], [3.25, 1.234]),
        (["3.25", "1,234"], [3.25, 1234]),
        (["987,5", "1.234", "12.345.678"], [987.5, 1234, 12345678]),
        (["987.5", "1.234"], [987.5, 1.234]),
        (["1.234,5", "1 234,5", "1'234.5", "1,234.5"], [1234.5] * 4),
        (["−2", "1e-3", "+.5", "３．５"], [-2, 0.001, 0.5, 3.5]),
    ],
)
def test_numbers(cells, values):
    parsed, problems = parse_numbers(pd.Series(cells), may_be_thousands=True)
    assert (parsed.tolist(), problems) == (values, {})


def test_numbers_that_are_unclear_or_wrong():
    _, problems = parse_numbers(pd.Series(["1,234", "n/a", "inf", "", "1e999"]), True)
    assert problems[0] == "'1,234' may be 1234 or 1.234"
    assert sorted(problems) == [0, 1, 2, 4]


def test_the_rest_of_the_table_settles_a_size_but_never_a_score():
    table = pd.DataFrame({"size": ["987", "1.234"], "psnr": ["27,5", "28.125"]})
    assert parse_numbers(table["size"], True, table)[0].tolist() == [987, 1234]
    assert parse_numbers(table["size"], True, table[["size"]])[0].tolist() == [987, 1.234]
    assert parse_numbers(table["psnr"])[1] == {1: "'28.125' may be 28125 or 28.125"}


@given(st.text("a1 ,,\"\n\n\r'=", max_size=30))
def test_a_long_text_is_read_as_a_short_one(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "long.csv"
    path.write_bytes(f"Title\nfile,mos,scene\n{body}".encode())
    results = []
    for limit in (1, 1000):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(grids, "LONG_TEXT_ROWS", limit)
            try:
                results.append(read_table(path, KNOWN).cells.to_dict("index"))
            except GsiqaError as error:
                results.append(str(error))
    assert results[0] == results[1]


def test_json_keeps_every_digit_and_other_endings_are_refused(tmp_path):
    table = pd.DataFrame({"id": ["a", "b"], "x": [0.1 + 0.2, None]})
    write_table(tmp_path / "t.json", table)
    rows = json.loads((tmp_path / "t.json").read_text())
    assert rows == [{"id": "a", "x": 0.1 + 0.2}, {"id": "b", "x": None}]
    with pytest.raises(GsiqaError, match="written as"):
        write_table(tmp_path / "t.html", table)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_every_float_survives_either_decimal_mark(value, mark):
    assert parse_numbers(pd.Series([repr(value).replace(".", mark)]))[0][0] == value


@given(st.text("'=+-@a1 ", max_size=5))
def test_guarded_text_is_no_formula_and_reads_back(text):
    assert not guard(text).startswith(("=", "+", "-", "@"))
    assert unguard(guard(text)) == text


def test_written_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"file": ["=cmd()"], "mos": [-1.5]}))
    assert (tmp_path / "t.csv").read_text() == "file,mos\n'=cmd(),-1.5\n"


def test_our_own_tables_read_back_as_written(tmp_path):
    table = pd.DataFrame(
        {"scene": ["NA", "", "007", "=x"], "note": "", "mos": [0.1 + 0.2, None, 3, -1]}
    )
    write_csv(tmp_path / "t.csv", table)
    pd.testing.assert_frame_equal(
        read_csv(tmp_path / "t.csv", ("scene", "note")), table, check_exact=True
    )
