import numpy as np
import pandas as pd
import pytest

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import one_named, simplified, spelling_key, unify_spellings
from gsiqa.io.tables.numbers import parse_numbers
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.summaries import summaries_among


@pytest.mark.parametrize(
    ("a", "b"),
    [("रीना", "रानी"), ("มานี", "มีนา"), ("かき", "がき"), ("Май", "Маи"), ("HAC", "HAC++")],
)
def test_marks_and_signs_that_make_another_name_count(a, b):
    assert simplified(a) != simplified(b) and spelling_key(a) != spelling_key(b)


def unified(*rows):
    names, covers = zip(*rows, strict=True)
    return unify_spellings(pd.Series(names), pd.Series(covers), "rater").tolist()


def test_spelling_is_forgiven_only_while_it_merges_nothing():
    assert len(set(unified(("Li Na", "a"), ("Lina", "b"), ("LINA.", "c")))) == 1
    assert unified(("Li Na", "a"), ("Lina", "a")) == ["Li Na", "Lina"]
    assert unified(("Li Na", "a"), ("Lina", "a"), ("LINA", "b")) == ["Li Na", "Lina", "Lina"]
    assert unified(("Zoë", "a"), ("Zoe\u0308", "a")) == ["Zoë", "Zoë"]
    with pytest.raises(GsiqaError, match="'Lina' and 'Li Na' are two raters"):
        unified(("Li Na", "a"), ("Lina", "a"), ("Lína", "b"))


def test_an_option_finds_the_closest_spelling():
    assert one_named("comp_gs", ["CompGS", "Comp-GS"], "method") == "Comp-GS"
    with pytest.raises(GsiqaError, match="Unknown method 'HAC'"):
        one_named("HAC", ["HAC++"], "method")


def test_summaries_are_told_from_people():
    people = ["Massimo", "Max", "Meana", "Sumit", "Moss", "Amos", "p1"]
    summaries = ["Average", "Std", "Std. Dev.", "MOS_std", "95% CI", "Mean (all)", "平均", "SD"]
    assert summaries_among([*people, *summaries]) == set(summaries)
    assert not summaries_among([*people, "SD"])
    assert summaries_among([*people, "min"]) == {"min", "Max"}


def test_a_dataframe_keeps_every_digit_and_is_not_changed():
    values = np.random.default_rng(0).normal(size=60) * 10.0 ** np.arange(-30, 30)
    frame = pd.DataFrame(
        {"x": values, "scene": [None, 7, " a "] * 20}, [f"{n}.png" for n in range(60)]
    )
    before = frame.copy()
    cells = read_table(frame, []).cells
    assert parse_numbers(cells["x"])[0].tolist() == values.tolist()
    assert cells["scene"][:3].tolist() == ["", "7", "a"] and cells["id"][1] == "1.png"
    pd.testing.assert_frame_equal(frame, before)
