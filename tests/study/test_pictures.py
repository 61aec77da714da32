"""Each view's picture, in the folders of other tools."""

import pytest

from gsiqa import GsiqaError
from gsiqa.study.pictures import named_pictures, renders_of


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.mark.parametrize("renders", ["renders", "test_preds_-1"])
def test_numbered_renders_are_those_of_the_last_iteration(tmp_path, renders):
    touch(tmp_path, f"test/ours_7000/{renders}/00000.png", "test/ours_30000/errors/00000.png")
    last = touch(tmp_path, *(f"test/ours_30000/{renders}/0000{n}.avif" for n in (0, 1)))
    assert renders_of(tmp_path, ["i", "a"], {"test": ["a", "i"], "train": ["b"]}) == last[::-1]


def test_named_renders_are_told_from_the_references_beside_them(tmp_path):
    touch(tmp_path, "test/gt-rgb/a.jpg", "test/depth/a.jpg", "test/rgb/A.exr")
    render = touch(tmp_path, "test/rgb/A.jpg")
    assert renders_of(tmp_path, ["a"], {}) == render


def test_no_picture_serves_two_views_and_no_view_takes_one_of_two(tmp_path):
    touch(tmp_path, "a.png", "left/b.png", "right/b.png")
    with pytest.raises(GsiqaError, match=r"another view's.*\n  A: a.png"):
        named_pictures(tmp_path, ["a", "A"])
    with pytest.raises(GsiqaError, match=r"b: left/b.png, right/b.png"):
        named_pictures(tmp_path, ["b"])
