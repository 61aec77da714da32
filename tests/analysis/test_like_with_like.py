"""Nothing is merged that is two things, and nothing is pooled that is unlike."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsiqa.analysis.fusion import read_fusion
from gsiqa.api.analysis import codecs, correlate, fuse
from gsiqa.errors import GsiqaError
from gsiqa.manifest import COMPUTED


def curve(method, factor=1.0, **more):
    """Its BD-rate against a curve of factor 1 is 100 · (factor − 1)."""
    rows = pd.DataFrame({"scene": np.repeat(["room", "truck"], 4), "method": method})
    return rows.assign(
        size_mb=factor * np.tile([2, 4, 8, 16], 2), psnr=[20, 23, 26, 29] * 2, **more
    )


def rates(tables, **options):
    found = codecs(tables, "psnr", "HAC", **options).query("scene == 'all'")
    return dict(zip(found["method"], found["bd_rate"].round(6), strict=True))


@pytest.mark.parametrize(
    "names", [("Comp-GS", "CompGS"), ("HAC++", "HAC+"), ("LightGS", "lightGS")]
)
@pytest.mark.parametrize("ids", [{}, {"id": list("abcdabcd")}])
def test_two_spellings_with_their_own_curves_are_two_methods(names, ids):
    parts = [curve("HAC", **ids), curve(names[0], 2, **ids), curve(names[1], 4, **ids)]
    expected = {names[0]: 100, names[1]: 300}
    assert rates(pd.concat(parts)) == expected and rates(parts) == expected


@settings(max_examples=8)
@given(st.permutations(["Scaffold-GS"] * 6 + ["scaffold_gs", "SCAFFOLD GS "]))
def test_slips_of_typing_leave_one_method(spellings):
    assert rates(pd.concat([curve("HAC"), curve(spellings, 2)])) == {"Scaffold-GS": 100}


def test_a_spelling_in_each_scene_is_one_method_and_a_stray_point_is_refused():
    assert len(rates([curve("HAC"), curve(["Comp-GS"] * 4 + ["CompGS"] * 4, 2)])) == 1
    with pytest.raises(GsiqaError, match="'Comp-GS' and 'CompGS' may be one method or two"):
        rates([curve("HAC"), curve("CompGS", 2), curve("Comp-GS", 3)[:1]])
    single = codecs([curve("CompGS")[::4], curve("Comp-GS", 3)[::4]], "psnr")
    assert len(single) == 2


def test_a_stimulus_is_its_name_with_its_scene_and_method():
    rows = pd.concat([curve("Comp-GS"), curve("CompGS")]).assign(id=list("abcd") * 4)
    rows = rows.assign(mos=np.arange(16.0), psnr=np.arange(16.0) ** 2).drop(columns="size_mb")
    scores = rows.drop(columns="mos").assign(
        id=rows["id"] + ".png", method=rows["method"].str.lower()
    )
    found = correlate([rows.drop(columns="psnr"), scores[::-1]])
    assert found["n"].tolist() == [16, 8, 8] and found["srcc"].tolist() == pytest.approx([1] * 3)
    with pytest.raises(GsiqaError, match="'a' is repeated"):
        correlate([rows.drop(columns="psnr"), scores.drop(columns="method")[:4]])


def test_two_data_sets_can_each_have_a_room():
    parts = [curve("HAC", dataset="A"), curve("x", 2, dataset="A")]
    parts += [curve("HAC", 0.1, dataset="B"), curve("x", 0.4, dataset="B")]
    assert rates(pd.concat(parts)) == {"x": 200}


@pytest.mark.parametrize(
    ("header", "in_a_megabyte"),
    [("size_kb", 1e3), ("Size [Bytes]", 1e6), ("ModelSizeMiB", 1e6 / 2**20)],
)
def test_sizes_are_brought_to_one_unit(header, in_a_megabyte):
    parts = [curve("HAC"), curve("x", 2 * in_a_megabyte).rename(columns={"size_mb": header})]
    assert rates(parts) == rates(pd.concat(parts)) == {"x": 100}


@pytest.mark.parametrize("header", ["size", "bitrate_kbps", "bpp"])
def test_sizes_of_an_unknown_unit_are_not_stacked(header):
    with pytest.raises(GsiqaError, match=f"gives size_mb and DataFrame 2 gives {header}"):
        rates([curve("HAC"), curve("x").rename(columns={"size_mb": header})])


def test_german_thousands_beside_decimal_commas(save):
    rows = pd.concat([curve("HAC", 100), curve("x", 200)])
    rows = rows.assign(
        psnr=rows["psnr"] + 0.5, size_mb=[f"{s:,.0f}".replace(",", ".") for s in rows["size_mb"]]
    )
    assert rates(save(rows, sep=";", decimal=",")) == {"x": 100}


def test_a_mos_is_not_stacked_on_a_dmos(study):
    first, second = study[:120], study[120:].rename(columns={"mos": "DMOS"})
    with pytest.raises(GsiqaError, match=r"DataFrame 1 has a MOS .* DataFrame 2 a DMOS"):
        correlate([first, second])
    with pytest.raises(GsiqaError, match="computed labels cannot be pooled"):
        correlate([first, study[120:].assign(label_source=COMPUTED)])
    with pytest.raises(GsiqaError, match="a DMOS in row 120 and a MOS in row 0"):
        correlate(pd.concat([first, study[120:].assign(label_direction="lower is better")]))


@pytest.mark.parametrize(
    ("column", "early", "late"),
    [
        ("iteration", "7,000", "30k"),
        ("Iterations", 7000, 30000),
        ("id", "ours_7000/a", "ours_30000/a"),
    ],
)
@pytest.mark.parametrize("early_size", [2, 1.1])
def test_a_run_counts_at_its_last_iteration(column, early, late, early_size):
    start = curve("x", early_size, **{column: early}).assign(psnr=lambda rows: rows["psnr"] - 1)
    rows = pd.concat([curve("HAC", **{column: late}), curve("x", 2, **{column: late}), start])
    assert rates(rows) == {"x": 100}
    assert "leaves out 8 rows" in codecs(rows, "psnr").attrs["notes"][0]


def test_iterations_that_may_be_other_runs_are_the_users_to_choose():
    rows = pd.concat(
        [curve("HAC", iteration=30000), curve("x", 2, iteration=[30000] * 7 + [35000])]
    )
    with pytest.raises(GsiqaError, match="x has several iterations in truck"):
        rates(rows)
    assert rates(rows, only={"iteration": [30000, 35000]}) == {"x": 100}


def test_a_saved_fusion_takes_no_metric_for_another(study, tmp_path):
    rows = study[["scene", "mos"]].assign(**{"CLIP-IQA+": study["vmaf"], "PSNR*": study["psnr"]})
    found = fuse(rows, method="avg_z", save=tmp_path / "f.json")
    assert read_fusion(tmp_path / "f.json").metrics == ("CLIP-IQA+", "PSNR*")
    assert "--use CLIP-IQA+=SCORER" in " ".join(found.attrs["notes"])
    with pytest.raises(GsiqaError, match=r"Unknown column .* 'clipiqa'"):
        correlate(rows, "clipiqa")
    with pytest.raises(GsiqaError, match="FSIM and FSIMc would both be computed by fsim"):
        fuse(
            rows.set_axis(["scene", "mos", "FSIM", "FSIMc"], axis=1),
            method="avg_z",
            save=tmp_path / "g.json",
        )


def test_a_number_in_only_is_taken_as_typed(study):
    with pytest.raises(GsiqaError, match=r"Unknown level '1\.0'"):
        correlate(study.assign(level=10 * study["level"]), only={"level": "1.0"})
