import bjontegaard as package
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.analysis.codecs import tables as codec_tables
from gsiqa.analysis.codecs.bjontegaard import Curve, bjontegaard
from gsiqa.analysis.codecs.curves import CodecScores
from gsiqa.analysis.methods.scene_means import SceneMeans
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.read import read_scores


def codecs_of(path):
    return CodecScores.of(read_scores([path], ScoreReading(needs=("method", "size"))), None)


@given(st.integers(0, 10**6), st.sampled_from(["pchip", "akima", "cubic"]))
def test_deltas_are_the_bjontegaard_packages(seed, method):
    rng = np.random.default_rng(seed)
    sizes, quality = rng.uniform(0.5, 2, (2, 2, rng.integers(4, 8))).cumsum(axis=2)
    found = bjontegaard(
        Curve(sizes[0], quality[0]), Curve(sizes[1][::-1], quality[1][::-1]), method
    )
    theirs = (sizes[0], quality[0], sizes[1], quality[1], method)
    assert found.bd_rate == pytest.approx(package.bd_rate(*theirs, min_overlap=0))
    assert found.bd_quality == pytest.approx(package.bd_psnr(*theirs, min_overlap=0))


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)), min_size=1, max_size=12))
def test_the_front_is_the_points_that_nothing_beats(points):
    front = Curve(*np.array(points, float).T).front()
    unbeaten = {
        (size, quality)
        for size, quality in points
        if not any(s <= size and q >= quality and (s, q) != (size, quality) for s, q in points)
    }
    assert list(zip(front.sizes, front.quality, strict=True)) == sorted(unbeaten)


@pytest.mark.parametrize(
    ("quality", "note", "overlap"),
    [
        ([1, 2, 2, 1], "too short: it has 2 of the 3", np.nan),
        ([5, 6, 7, 8], "apart", 0),
        ([3, 4, 5, 6], "low overlap", 0.2),
        ([1, 2, 4, 3], "short curve: 3 points; 1 dominated point left out", 1),
    ],
)
def test_short_and_distant_curves_get_a_word(quality, note, overlap):
    sizes = np.array([1.0, 2, 3, 4])
    found = bjontegaard(Curve(sizes, sizes), Curve(sizes, np.array(quality, float)))
    assert note in found.note and found.overlap == pytest.approx(overlap, nan_ok=True)
    assert np.isnan(found.bd_rate) == (not overlap > 0)


def test_a_method_of_three_times_the_size_costs_200_percent(study, save, gsiqa, capsys):
    study = study.assign(lpips=1 / study["level"])
    study = study[(study["method"] != "compgs") | (study["scene"] != "scene 9")]
    found = gsiqa("codecs", save(study), "--quality", "LPIPS", "--anchor", "HAC")
    assert list(found)[:3] == ["method", "scene", "bd_rate"]
    assert capsys.readouterr().out.startswith(
        "At equal lpips, light needs 200.0% more size than hac"
    )
    found = found.set_index(["method", "scene"])
    assert found.loc["light", "bd_rate"].tolist() == pytest.approx([200] * 11)
    assert (found.loc["light", "bd_quality"] > 0).all()
    assert "too short" in found.loc["compgs", "scene 9"]["note"]
    mean = found.loc["compgs", "all"]
    assert (mean["bd_rate"], mean["note"]) == (pytest.approx(50), "mean of only 9 of 10 scenes")


def test_the_table_takes_the_default_level_or_else_the_largest(study, save):
    rows = study[:48].replace({"scene 0": "Truck", "scene 1": "garden"})
    rows.loc[(rows["method"] == "hac") & (rows["level"] == 3), "subset"] = "default"
    table = codec_tables.quality_and_size(SceneMeans.of(codecs_of(save(rows)).table)).frame
    table = table.set_index(("", "Method"))
    assert list(table.columns.unique(0)) == ["Mip-NeRF 360", "Tanks and Temples"]
    for method, level in (("hac", 3), ("light", 4)):
        expected = rows.query(f"scene == 'Truck' and method == '{method}' and level == {level}")
        found = table["Tanks and Temples"].loc[method, ["mos↑", "dists↓", "size_mb↓"]]
        assert found.tolist() == pytest.approx(expected[["mos", "dists", "size_mb"]].mean())


def test_training_against_novel_views(study, save):
    study["mos"] = study["level"] + 0.5 * (study["view"] == "train")
    found = codec_tables.views(codecs_of(save(study)), "hac", "pchip").set_index("method")
    expected = {"train": 3, "novel": 2.5, "novel_minus_train": -0.5, "bd_rate_novel": 200}
    assert dict(found.loc["light", list(expected)]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.replace("hac", "hac++ v2"), "Unknown method .* 'hac'"),
        (lambda rows: rows.drop(columns="size_mb"), "no size column.*--column size=HEADER"),
        (lambda rows: rows.drop(columns="mos"), "Choose --quality among: psnr"),
        (lambda rows: rows.assign(size_mb=rows.index), r"zero or less \(1\):\n.*row 2"),
        (lambda rows: rows.assign(size_mb="1,234"), "may be 1234 or 1.234"),
        (lambda rows: rows[rows["method"] == "hac"], "no method but hac"),
    ],
)
def test_faults_are_named(study, save, gsiqa, change, cause):
    with pytest.raises(SystemExit, match=cause):
        gsiqa("codecs", save(change(study)), "--anchor", "hac")
