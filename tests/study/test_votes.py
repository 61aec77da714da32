import doctest

import pandas as pd
import pytest

from gsiqa.api import study
from gsiqa.cli.main import main
from gsiqa.datasets import table
from gsiqa.errors import GsiqaError

LONG = "image,rater,score\n001,s1,1\n001,s2,2.5\n001,s3,4\n002,s1,5\n002,s3,4\n"
SAME = {
    "long": LONG,
    "long, typed by hand": "\ufeffVotes\r\n\r\nSubject ID; Stimulus ;Rating\r\nAna;001;1\r\n"
    "Bo;001;2,5\r\nCy;001;4\r\n\r\nana ;002;5\r\nCY;002;4\r\nBo;002;n/a\r\n",
    "numbered": "id,name,Subject_1,Subject_2,Subject_3,MOS,PSNR\n7,001,1,2.5,4,9,30\n"
    "8,002,5,,4,9,31\n,Mean,3,2.5,4,9,30\n",
    "named": "video\tscene\tAna\tMax\tCy\tstd\n001\ta\t1\t2.5\t4\t1\n002\ta\t5\t-\t4\t1\n",
    "a row for each rater": "participant,age,001,002\nAna,31,1,5\nBo,45,2.5,NA\nCy,22,4,4\n",
}


def mos(folder, text, *options):
    (folder / "votes.csv").write_text(text, "utf-8")
    main(["mos", str(folder / "votes.csv"), "--out", str(folder / "out" / "mos.csv"), *options])
    return pd.read_csv(folder / "out" / "mos.csv", dtype={"id": str})


@pytest.mark.parametrize("layout", SAME)
def test_every_layout_gives_the_same_scores(tmp_path, capsys, layout):
    found = mos(tmp_path, SAME[layout])
    assert found[["id", "mos", "n"]].to_numpy().tolist() == [["001", 2.5, 3], ["002", 4.5, 2]]
    assert "5 votes by 3 raters.\nRejected raters: none" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (LONG.replace("2.5", "good"), [], "row 3, s2: 'good' is not a number"),
        (LONG.replace("002,s3", "002,"), [], "row 6, 002: no rater"),
        (LONG, ["--scale", "1", "4"], "row 5, s1: 5"),
        (LONG.replace("rater", "who"), [], "row 3: 001 comes again.*rater=HEADER"),
        ("name,a,b,c\nx,1,2,1\ny,3,99,3\nz,5,4,4\n", [], "row 3, b: 99"),
        ("id,vote,dropped_frames\nx,3,0\n", [], "no rater column"),
        ("name,scene\nx,a\n", [], "no columns of votes"),
        ("id,rater,vote,practice\nx,a,1,yes\n", [], "no votes, practice aside"),
        ("id,rater,vote,format_version\nx,a,1,2\n", [], "format version 2"),
    ],
)
def test_faults_name_row_and_cause(tmp_path, text, options, cause):
    with pytest.raises(SystemExit, match=cause):
        mos(tmp_path, text, *options)


def test_a_pattern_finds_each_scenes_reference(tmp_path):
    text = "name,content_id,s1,s2\na_src,0,5,4\na_low,0,2,2\n=b_src,1,3,3\nb_low,1,3,2\n"
    found = mos(tmp_path, text, "--references", "_src")
    assert found["dmos"].tolist() == [0, 2.5, 0, 0.5] and found["id"][2] == "'=b_src"


def test_labels_join_their_table_and_load_from_another_folder(tmp_path, capsys):
    (tmp_path / "a b").mkdir()
    for name in ("001", "002", "003"):
        (tmp_path / "a b" / f"{name}.png").touch()
    rows = "".join(f"a b\\00{i}.png;s{i};0;computed\n" for i in (1, 2, 3))
    (tmp_path / "stimuli.csv").write_text(f"File;Scene;MOS;label_source\n{rows}")
    mos(tmp_path, LONG, "--table", str(tmp_path / "stimuli.csv"))
    loaded = table.load("image", str(tmp_path / "out" / "mos.csv")).rows
    assert loaded["path"].tolist() == [str(tmp_path / "a b" / f"00{i}.png") for i in (1, 2)]
    assert loaded[["scene", "mos", "label_source"]].to_numpy().tolist() == [
        ["s1", 2.5, ""],
        ["s2", 4.5, ""],
    ]
    assert "1 stimuli have no accepted vote" in capsys.readouterr().out


def test_every_out_is_written_with_paths_from_its_own_folder(tmp_path):
    (tmp_path / "stimuli.csv").write_text("path\n001.png\n002.png\n")
    options = ["--table", str(tmp_path / "stimuli.csv"), "--out", str(tmp_path / "here.csv")]
    assert mos(tmp_path, LONG, *options)["path"].tolist() == ["../001.png", "../002.png"]
    assert pd.read_csv(tmp_path / "here.csv")["path"].tolist() == ["001.png", "002.png"]


@pytest.mark.parametrize("out", ["votes/alex.csv", "votes/new.csv", "stimuli.csv", "linked.csv"])
def test_no_input_is_overwritten(tmp_path, out):
    (tmp_path / "votes").mkdir()
    (tmp_path / "linked.csv").write_text(LONG)
    (tmp_path / "votes" / "alex.csv").symlink_to(tmp_path / "linked.csv")
    (tmp_path / "stimuli.csv").write_text("path\n001.png\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}
    with pytest.raises(SystemExit, match=r"being read|among the votes"):
        main(["mos", str(tmp_path / "votes"), "--out", str(tmp_path / out)])
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}


def test_python_gets_the_commands_table_in_silence_and_keeps_its_frame(tmp_path, capsys):
    written = mos(tmp_path, LONG)
    votes = pd.read_csv(tmp_path / "votes.csv", dtype={"image": str})
    before, _ = votes.copy(), capsys.readouterr()
    pivoted = votes.pivot(index="image", columns="rater", values="score")
    for given in (votes, pivoted, pivoted.T, str(tmp_path / "votes.csv"), [votes[:2], votes[2:]]):
        pd.testing.assert_frame_equal(study.mos(given), written)
    assert votes.equals(before) and capsys.readouterr() == ("", "")
    assert doctest.testmod(study) == (0, 2)
    with pytest.raises(GsiqaError, match="Did you mean 'bt500'"):
        study.mos(votes, screening="bt.500")
