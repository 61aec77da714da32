import doctest

import numpy as np
import pandas as pd
import pytest

from gsiqa.api import analysis
from gsiqa.cli.main import main
from gsiqa.errors import GsiqaError


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    keys = {"scene": range(5), "method": ["hac", "ours"], "size_mb": [1.5, 3, 6]}
    rows = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    rows["mos"] = rows["size_mb"] + rng.random(30)
    rows = rows.assign(vmaf=rows["mos"] + rng.random(30), dists=rng.random(30) / rows["mos"])
    return rows.astype({"method": "category"}).set_axis([7] * 30)


def test_the_examples():
    failed, tried = doctest.testmod(analysis)
    assert tried and not failed


@pytest.mark.parametrize(
    ("name", "options", "arguments"),
    [
        (
            "correlate",
            {"scorer": "dists", "only": {"scene": [1, 2]}},
            "--scorer dists --only scene=1 scene=2",
        ),
        ("compare", {"statistic": "krcc"}, "--statistic krcc"),
        ("fuse", {"fold": 1}, "--fold 1"),
        (
            "codecs",
            {"anchor": "HAC", "lower_is_better": "vmaf"},
            "--anchor HAC --lower-is-better vmaf",
        ),
    ],
)
def test_a_function_gives_its_commands_table_in_silence(
    frame, tmp_path, capsys, name, options, arguments
):
    before = frame.copy()
    found = getattr(analysis, name)(frame, **options)
    assert capsys.readouterr() == ("", "")
    pd.testing.assert_frame_equal(frame, before)
    assert len(pd.concat([found, found])) == 2 * len(found)

    frame.to_csv(tmp_path / "t.csv", index=False)
    main([name, str(tmp_path / "t.csv"), *arguments.split(), "--out", str(tmp_path / "out.csv")])
    assert (tmp_path / "out.csv").read_text() == found.to_csv(index=False, lineterminator="\n")
    printed = capsys.readouterr().out
    assert all(note in printed for note in found.attrs["notes"])


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("correlate", {"scorers": ["vmaf"]}, "Did you mean 'scorer'"),
        ("correlate", {"only": "scene=1"}, "as a dictionary"),
        ("correlate", {"column": [("mos", "vmaf"), ("mos", "dists")]}, "both vmaf and dists"),
        ("compare", {"statistic": "rmse"}, "Unknown statistic"),
        ("fuse", {"fold": 5}, "Unknown fold"),
        ("fuse", {"test": np.ones(3)}, "A table is a DataFrame or a path"),
        ("codecs", {"out": "x.xlsx"}, "written as"),
    ],
)
def test_a_wrong_argument_is_named(frame, name, options, cause):
    with pytest.raises(GsiqaError, match=cause):
        getattr(analysis, name)(frame, **options)
