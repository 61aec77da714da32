import pandas as pd
import pytest

from gsiqa import registry
from gsiqa.datasets import table
from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError


@pytest.fixture
def load(tmp_path):
    for name in ("garden/a.png", "garden/b.png", "room/a.png", "room/B.jpg", "room/clip.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def load(text, **options):
        (tmp_path / "t.csv").write_text(text)
        return table.load("image", labels=str(tmp_path / "t.csv"), **options)

    return load


def test_headers_paths_and_values_as_people_type_them(load):
    rows = load(
        "Image Name;MOS;Scene;Subset;View;Size (MB)\n"
        "ROOM\\b;3,5;Room;Colour-only;Test;1,5\n"
        "./garden/a.png;4;garden;Geometry & Color Mix;training;\n"
        "room/a.png;2;room ;my own;;2\n"
    ).rows
    assert rows[["id", "scene", "subset", "view", "mos", "row"]].to_numpy().tolist() == [
        ["garden/a.png", "garden", "mix", "train", 4, 3],
        ["room/B.jpg", "room", "color", "novel", 3.5, 2],
        ["room/a.png", "room", "my own", "", 2, 4],
    ]
    assert rows["size_mb"].fillna(0).tolist() == [0, 1.5, 2]


def test_spellings_of_one_scene_cannot_land_on_both_sides_of_a_split(load):
    rows = load(
        "file,mos,scene\ngarden/a.png,1,My Garden.\ngarden/b.png,1,my_garden\n"
        "room/a.png,1,ｍｙ-garden\nroom/B.jpg,1,my garden 2\n"
    ).rows
    assert rows["scene"].value_counts().tolist() == [3, 1]


def test_every_fault_is_listed_at_once(load):
    with pytest.raises(GsiqaError) as raised:
        load(
            "file,mos,scene\ngarden/a.png,3,g\ngarden/x.png,3,g\n\ngarden/b.png,good,g\n"
            "room/../garden/a.png,4,g\nroom/a.png,,r\n,2,r\nroom/B.jpg,2,\n"
        )
    for expected in (
        "Missing files (1):\n  row 3: garden/x.png",
        "row 5: 'good' is not a number",
        "a.png is also in row 2",
        "Rows with no score (1):\n  row 7",
        "Rows with no file name (1):\n  row 8",
        "Rows with no scene (1):\n  row 9",
    ):
        assert expected in str(raised.value)


def test_named_columns_and_a_pattern(load):
    manifest = load(
        "shot,mos,colour score\ngarden/a.png,1,7\nroom/a.png,2,8\n",
        columns={"path": "shot", "mos": "colour score"},
        pattern=r"(?P<scene>\w+)/",
    )
    assert manifest.rows[["scene", "mos"]].to_numpy().tolist() == [["garden", 7], ["room", 8]]


def test_dmos_is_lower_is_better_and_says_so(load):
    manifest = load("file,DMOS,scene\ngarden/a.png,1,g\n")
    assert not manifest.higher_is_better and "lower is better" in manifest.notes[0]
    assert load("file,DMOS,scene\ngarden/a.png,1,g\n", higher_is_better=True).higher_is_better


def test_references_stand_in_for_scenes(load):
    manifest = load("file,mos,ref\ngarden/a.png,1,garden/b.png\nroom/a.png,2,room/B.jpg\n")
    assert manifest.rows["scene"].tolist() == ["garden/b.png", "room/B.jpg"]


def test_a_table_with_nothing_to_group_by_is_never_split_by_row(load):
    manifest = load("file,mos\ngarden/a.png,1\nroom/a.png,2\n")
    for name in ("scene", "paper"):
        with pytest.raises(GsiqaError, match=r"data\.columns\.scene"):
            Split(name).partitions(manifest)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("file,score\ngarden/a.png,1\n", {}, r"no mos or dmos column among: file, score"),
        ("file,mos\n", {}, "no rows"),
        ("file,mos,MOS\ngarden/a.png,1,2\n", {}, "could each be mos"),
        ("file,mos\ngarden/a.png,1\n", {"columns": {"scene": "place"}}, "Unknown column"),
        ("file,mos\ngarden/a.png,1\n", {"pattern": r"(?P<scene>\d+)"}, "row 2: garden/a.png"),
        ("file,mos\nroom/a.png,1\nroom/clip.mp4,1\n", {}, "mixes images and videos"),
    ],
)
def test_unusable_tables(load, text, options, cause):
    with pytest.raises(GsiqaError, match=cause):
        load(text, **options)


def test_further_scores_leave_the_data_set_its_name(load):
    manifest = load("image,scene,mos,color\ngarden/a.png,garden,3,4\n", scores=["color"])
    assert manifest.name == "t.csv" and manifest.labels()["color"].tolist() == [4]


def test_two_methods_of_one_scene_stay_two_and_their_scene_one(load):
    text = "image,scene,method,mos\ngarden/a,Garden,Comp-GS,3\ngarden/b,garden,CompGS,4\n"
    rows = load(text).rows
    assert rows["method"].tolist() == ["Comp-GS", "CompGS"] and rows["scene"].nunique() == 1


def test_labels_from_a_dataframe(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = pd.DataFrame({"image": [tmp_path / "room/a.png", "garden/a"], "dmos": [1 / 3, 2]})
    manifest = registry.datasets.build({"name": "table", "labels": labels}, "image")
    assert manifest.rows[["id", "mos"]].to_numpy().tolist() == [
        ["garden/a.png", 2],
        ["room/a.png", 1 / 3],
    ]
    assert not manifest.higher_is_better


def test_a_column_called_dmos_is_one_under_either_role(load):
    manifest = load("image,DMOS colour\ngarden/a.png,3\n", columns={"mos": "DMOS colour"})
    assert not manifest.higher_is_better
