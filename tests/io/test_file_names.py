"""The one matcher of file names, and the suffixes that it knows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gsiqa import GsiqaError
from gsiqa.io.file_names import FileNames
from gsiqa.io.suffixes import IMAGE_SUFFIXES


@pytest.mark.parametrize(
    ("name", "known", "meant"),
    [
        (".\\Garden\\A.PNG", ["garden/a.png", "room/a.png"], "garden/a.png"),
        ("e\u0301", ["é.avif"], "é.avif"),
        ("a.png", ["a.jpg", "a.png", "A.png"], "a.png"),
        ("A.png", ["a.jpg", "A.jpg"], "A.jpg"),
        ("lambda_0.004", ["lambda_0.002.png", "lambda_0.004.png"], "lambda_0.004.png"),
        ("view.rgb", ["view.rgb.png", "view.depth.png"], "view.rgb.png"),
        ("a", ["x/a.png", "a.png"], "a.png"),
        ("C:\\study\\room\\a.png", ["a.png", "room/a.png", "garden/a.png"], "room/a.png"),
        ("room/a.png", ["bedroom/a.png", "garden/a.png"], None),
        ("1.png", ["01.png", "11.png"], None),
    ],
)
def test_the_closest_spelling_is_meant(name, known, meant):
    assert FileNames(known, folders=True).find(name) == meant


def test_folders_and_other_suffixes_are_forgiven_only_where_wanted():
    assert FileNames(["x/a.png"]).find("a.png") is None
    strict = FileNames(["a.jpg"], other_suffix=False)
    assert (strict.find("a.png"), strict.find("A")) == (None, "a.jpg")


@pytest.mark.parametrize(
    ("names", "known", "both"),
    [
        (["a"], ["a.png", "a.jpg"], "a could be a.jpg or a.png"),
        (["a.png"], ["x/a.png", "y/a.png"], "a.png could be x/a.png or y/a.png"),
        (["x/a.png", "y/a.png"], ["a.png"], "a.png could be x/a.png or y/a.png"),
        (["a.png", "a.jpg"], ["a"], "a could be a.png or a.jpg"),
    ],
)
def test_a_tie_names_both(names, known, both):
    with pytest.raises(GsiqaError, match=f"votes.csv: {both}"):
        FileNames(known, folders=True).pair(names, "votes.csv")


SPELLINGS = st.lists(
    st.tuples(
        st.sampled_from(["", "x/", "X\\", "y/x/"]),
        st.sampled_from(["a", "A", "é", "e\u0301"]),
        st.sampled_from(["", ".png", ".PNG", ".jpg"]),
    ).map("".join),
    unique=True,
    max_size=8,
)


@given(SPELLINGS, SPELLINGS)
def test_two_names_never_become_one(names, known):
    assert FileNames(names, folders=True).pair(names) == {name: name for name in names}
    try:
        pairs = FileNames(known, folders=True).pair(names)
    except GsiqaError:
        return
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[name] == name for name in names if name in known)


def test_every_picture_that_pillow_decodes_has_its_suffix():
    others = {"BUFR", "GRIB", "HDF5", "EPS", "PDF", "WMF", "MPEG", "FLI", "IPTC", "PALM", "PCD"}
    known = Image.registered_extensions()
    assert {suffix for suffix in known if known[suffix] not in others} == set(IMAGE_SUFFIXES)
