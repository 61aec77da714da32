"""No vote, rater or stimulus is lost or merged."""

import io
import random

import numpy as np
import pandas as pd
import pytest

from gsiqa.api.study import mos
from gsiqa.errors import GsiqaError

NAMES = [
    *("Li Na", "Lina", "LI NA", "li_na", "José", "Jose", "रीना", "रानी", "李娜", "李 娜", "علي"),
    *("Massimo", "Nassim", "Sizemore", "Max", "Min", "SD", "N", "Z", "Dover", "NA", "None"),
    *("=1+1", "O'Neil", 'Jo "J", Jr.', "C++", "C#", "Ğül", "ß", "ss", "🙂 1"),
]
HEAD = (
    "id,rater,vote,reference,practice,group,seconds,time,fits,dropped_frames,cast_by,format_version"
)


def scores(source, **options):
    if isinstance(source, str):
        source = pd.read_csv(io.StringIO(source), dtype=str, keep_default_na=False)
    found = mos(source, screening="none", **options)
    return {row.id: (row.mos, row.n) for row in found.itertuples()}


def rated(path, rater, votes, cast_by="person", fits="yes", time="10:00"):
    """A file as `gsiqa rate` writes it."""
    path.parent.mkdir(exist_ok=True)
    rows = [f"{i},{rater},{v},r.png,no,1,2.0,{time},{fits},0,{cast_by},1" for i, v in votes.items()]
    path.write_text("\n".join([HEAD, *rows]))


@pytest.mark.parametrize("layout", ["long", "columns", "rows", "files"])
def test_the_votes_in_are_the_votes_counted_whatever_the_names(layout, tmp_path):
    for seed in range(6):
        rng, choose = np.random.default_rng(seed), random.Random(seed)
        raters = choose.sample(NAMES, 2 + seed * seed)
        files = ["a.png", "A.png", "mean.png", "size.png", "001.png", "1.png", "é.png", "e.png"]
        votes = rng.integers(0, 11, (len(files), len(raters))).astype(float)
        votes[1:, 1:][rng.random((len(files) - 1, len(raters) - 1)) < 0.2] = np.nan
        stimuli = pd.DataFrame({"image": files})
        if layout != "rows":
            stimuli = pd.DataFrame({"image": files[:2] * 4, "scene": ["room"] * 4 + ["yard"] * 4})
            stimuli["method"] = ["Comp-GS", "Comp-GS", "CompGS", "CompGS"] * 2
        wide = stimuli.join(pd.DataFrame(votes, columns=raters))
        long = wide.melt(list(stimuli), var_name="rater", value_name="vote").dropna()
        summed = wide.assign(Average=np.nanmean(votes, 1), Std=np.nanstd(votes, 1))
        tables = {
            "long": [long.sample(frac=1, random_state=seed)],
            "columns": [summed],
            "rows": [summed.set_index("image").T.rename_axis("rater").reset_index()],
            "files": [own for _, own in long.groupby("rater")],
        }[layout]
        paths = [tmp_path / f"{number}.csv" for number in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            table.to_csv(path, index=False)
        ids = ["/".join([*row[1:], row[0]]) for row in stimuli.to_numpy()]
        expected = zip(np.nanmean(votes, 1), (~np.isnan(votes)).sum(1), strict=True)
        assert scores(paths) == dict(zip(ids, expected, strict=True)), raters


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rater,id,vote\nLi Na,a,2\nLina,a,3\nOmar,a,7\n", {"a": (4, 3)}),
        ("id,Massimo,Ana,Bo,MS-SSIM,PSNR_Y\na,1,4,7,1,9\n", {"a": (4, 3)}),
        ("rater,a,b\np,3,4\nq,5,5\nAverage,4,4.5\nStd,1.41,0.71\n", {"a": (4, 2), "b": (4.5, 2)}),
        ("rater,a,b\np,3,4\nq,5,5\nSD,1.41,0.71\n", {"a": (4, 2), "b": (4.5, 2)}),
        ("id,Al,Bo,Min,Max\na,1,3,1,3\nb,4,2,2,4\n", {"a": (2, 2), "b": (3, 2)}),
        ("id,Al,Bo,Min,Max\na,1,3,3,1\nb,4,2,2,4\n", {"a": (2, 4), "b": (3, 4)}),
        ("id,Al,Bo,SD,Mean\na,1,3,5,3\nb,4,2,3,3\n", {"a": (3, 3), "b": (3, 3)}),
        ("id,Al,Bo,CI\na,50.5,60.5,9.8\nb,70,72,1.96\n", {"a": (55.5, 2), "b": (71, 2)}),
        (
            "id,s1,s2\na,1,3\nb,3,5\nMean,2,4\nStd,#DIV/0!,1.4\nMax,3,5\n",
            {"a": (2, 2), "b": (4, 2)},
        ),
        ("id,s1,s2,s3\na,9,9,0\nb,10,10,1\nc,9,9,0\n", {"a": (6, 3), "b": (7, 3), "c": (6, 3)}),
        ("id,R2,P1,Al,Bo\na,1,2,3,4\n", {"a": (2.5, 4)}),
        ("id,qp,s1,s2\na,22,4,4\na,37,1,2\n", {"22/a": (4, 2), "37/a": (1.5, 2)}),
        (
            "rater,scene,id,vote\np,garden,1,3\nq,Garden ,1,5\np,room,1,7\np,room,2,1\nq,,2,3\n",
            {"garden/1": (4, 2), "room/1": (7, 1), "2": (2, 2)},
        ),
        (
            "rater,method,id,vote\np,Comp-GS,1,3\nq,CompGS,1,5\np,,1,9\n",
            {"Comp-GS/1": (3, 1), "CompGS/1": (5, 1), "1": (9, 1)},
        ),
    ],
)
def test_raters_and_stimuli_are_told_apart(text, expected):
    assert scores(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rater,id,vote\nLi Na,a,2\nLina,a,3\nLína,b,7\n", "are two raters, so it is unclear"),
        ("rater,scene,id,vote\np,x,a,1\np,y,a,2\nq,,a,3\n", "no scene, which could be x or y"),
        ("rater,scene,id,vote\np,x,a,1\np,y,a,2\np,x,x/a,3\n", "x/a could be either"),
        ("id,s1,s2,Massimo\na,1,5,3\n", "'Massimo' holds what could be votes.*--raters"),
        ("id,Al,Bo,DL\na,1,5,3\n", "'DL' holds what could be votes"),
        ("id,Al,Bo,Observer\na,1,5,3\n", "'Observer' holds what could be votes"),
    ],
)
def test_what_could_be_either_is_refused(text, cause):
    with pytest.raises(GsiqaError, match=cause):
        scores(text)


def test_a_pattern_settles_which_columns_or_names_are_raters():
    assert scores("id,Al,Bo,DL\na,1,5,3\n", raters="..") == {"a": (3, 3)}
    assert scores("rater,id,vote\np1,a,1\np2,a,3\ntrial,a,9\n", raters=r"p\d") == {"a": (2, 2)}


def test_a_spelling_is_forgiven_only_where_nothing_shows_two_raters(tmp_path):
    def z(source):
        """Defined only for a rater with both votes."""
        return mos(source)["z"].notna().all()

    assert z(pd.DataFrame({"rater": ["Li Na", "Lina"], "id": ["a", "b"], "vote": [1, 2]}))
    assert not z(pd.DataFrame({"id": ["a", "b"], "Li Na": [1, None], "Lina": [None, 2]}))
    rated(tmp_path / "li_na.csv", "Li Na", {"a": 1})
    rated(tmp_path / "lina.csv", "Lina", {"b": 2})
    assert not z(tmp_path)


def test_a_name_in_two_folders_is_refused_until_explained_and_a_copy_counts_once(tmp_path):
    rated(tmp_path / "lab" / "alex.csv", "Alex", {"a": 2})
    rated(tmp_path / "lab" / "alex (copy).CSV", "Alex", {"a": 2})
    rated(tmp_path / "home" / "alex.csv", "Alex", {"a": 4}, time="11:00")
    both = [tmp_path / "lab", tmp_path / "home"]
    assert scores(both[0]) == {"a": (2, 1)}
    with pytest.raises(GsiqaError, match=r"Alex: .*lab.* and .*home"):
        scores(both)
    assert scores(both, same_name="separate") == {"a": (3, 2)}
    assert scores(both, same_name="average") == {"a": (3, 1)}


def test_scripted_votes_beside_peoples_are_left_out_and_named(tmp_path):
    rated(tmp_path / "script_1.csv", "script 1", {"a": 0, "b": 0}, "script", fits="no")
    assert "label_source" in mos(tmp_path)
    rated(tmp_path / "ana.csv", "Ana", {"a": 8}, fits="no")
    rated(tmp_path / "count.csv", "Count", {"a": 6})
    (tmp_path / "day 2").mkdir()
    found = mos(tmp_path)
    assert found[["id", "mos", "n"]].to_numpy().tolist() == [["a", 7, 2]]
    notes = "\n".join(found.attrs["notes"])
    assert "label_source" not in found and "Left out 2 scripted votes, by: script 1." in notes
    assert "1 of 2 votes were cast on pairs that did not fit the window, by: Ana." in notes
    assert "day 2" in notes


@pytest.mark.parametrize("columns", [["path"], ["path", "scene", "method"]])
def test_stimuli_of_one_file_name_find_their_own_rows_and_references(columns):
    rows = [(s, m) for s in ("room", "yard") for m in ("Comp-GS", "CompGS")]
    table = pd.DataFrame(rows, columns=["scene", "method"])
    table["path"] = [f"{scene}/{method}/1.png" for scene, method in rows]
    votes = table.assign(path="1.png", reference="gt.png", s1=[1, 2, 3, 4], s2=[1, 2, 3, 4])
    hidden = {"path": "gt.png", "scene": ["room", "yard"], "s1": [9, 8], "s2": [9, 8]}
    found = mos(pd.concat([votes, pd.DataFrame(hidden)]), table[columns][::-1])
    assert found["path"].tolist() == table["path"].tolist()[::-1]
    assert found["mos"].tolist() == [4, 3, 2, 1] and found["dmos"].tolist() == [4, 5, 7, 8]
    with pytest.raises(GsiqaError, match=r"1.png could be for row 0 \(room/Comp-GS/1.png\) or"):
        mos(votes[["path", "s1", "s2"]].head(1), table[columns])
