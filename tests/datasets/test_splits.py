from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError
from gsiqa.manifest import Manifest


def manifest(scenes, each=10, **columns):
    rows = pd.DataFrame(
        {"id": f"{s}/{i}", "scene": f"s{s}", "subset": ("color", "mix")[i % 2], "row": i}
        for s in range(scenes)
        for i in range(each)
    )
    return Manifest("test", "image", rows.assign(**columns), Path("t.csv"))


@given(st.integers(3, 30), st.integers(0, 99))
def test_folds_hold_each_scene_out_once_and_share_none(scenes, seed):
    data = manifest(scenes, 2)
    folds = [Split("scene", fold, seed).partitions(data) for fold in range(min(5, scenes))]
    assert (sum(fold == "test" for fold in folds) == 1).all()
    for fold in folds:
        assert (fold.groupby(data.rows["scene"]).nunique() == 1).all()
        assert set(fold) == {"train", "val", "test"}
        assert abs((fold == "test").sum() / 2 - scenes / 5) < 1


def test_the_papers_split_is_four_to_one_inside_each_subset_and_scene():
    data = manifest(4, 20)
    folds = [Split("paper", fold).partitions(data) == "test" for fold in range(5)]
    assert (sum(folds) == 1).all()
    assert (folds[0].groupby([data.rows["scene"], data.rows["subset"]]).sum() == 2).all()


@pytest.mark.parametrize("name", ["scene", "paper"])
def test_row_order_and_letter_case_change_nothing(name):
    data = manifest(7)
    rows = data.rows.sample(frac=1, random_state=0)
    other = Manifest("test", "image", rows.assign(scene=rows["scene"].str.upper()), Path("t.csv"))
    assert Split(name).partitions(other).sort_index().equals(Split(name).partitions(data))


def test_given_takes_validation_scenes_from_training():
    data = manifest(4, 2, partition=["train"] * 6 + ["test"] * 2)
    partitions = Split("given").partitions(data)
    assert partitions.value_counts().to_dict() == {"train": 4, "val": 2, "test": 2}
    assert data.rows["scene"][partitions == "val"].nunique() == 1


@pytest.mark.parametrize(
    ("split", "data", "cause"),
    [
        (Split(), manifest(2), "needs three"),
        (Split(fold=3), manifest(3), "3 scenes"),
        (Split("given"), manifest(3, partition=""), "partition column"),
        (Split("given"), manifest(1, 2, partition=["train", "tset"]), "row 1: 'tset'"),
    ],
)
def test_impossible_splits(split, data, cause):
    with pytest.raises(GsiqaError, match=cause):
        split.partitions(data)
