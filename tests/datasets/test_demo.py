from pathlib import Path

import numpy as np
import pytest

from gsiqa.datasets import demo
from gsiqa.datasets.demo.labels import computed_score
from gsiqa.media.opener import Opener


def test_the_label_has_its_closed_form():
    reference = np.random.default_rng(0).integers(1, 128, (40, 40, 3), dtype=np.uint8) * 2
    assert computed_score(reference, reference) == 10
    # Half the contrast: each error is half the signal, so s = c = 1/4.
    assert computed_score(reference // 2, reference) == pytest.approx(10 * np.exp(-0.5), abs=0.01)


def test_images_are_seeded_cached_and_worse_at_each_lower_level(tmp_path, monkeypatch):
    manifest = demo.load("image", scenes=1, views=1)
    rows = manifest.rows
    assert manifest.computed_labels
    assert rows["subset"].value_counts().to_dict() == {
        "mix": 9,
        "geometry": 3,
        "color": 3,
        "default": 1,
    }
    for column in ("mos", "size_mb"):
        grid = rows.pivot(index="geometry_level", columns="color_level", values=column).to_numpy()
        assert (np.diff(grid, axis=0) > 0).all() and (np.diff(grid, axis=1) > 0).all()

    written = Path(rows["path"][0]).stat().st_mtime_ns
    assert Path(demo.load("image", scenes=1, views=1).rows["path"][0]).stat().st_mtime_ns == written
    monkeypatch.setenv("GSIQA_CACHE", str(tmp_path))
    again = demo.load("image", scenes=1, views=1).rows
    assert again["mos"].equals(rows["mos"])
    assert Path(again["path"][5]).read_bytes() == Path(rows["path"][5]).read_bytes()


def test_videos_are_orbits_with_references():
    manifest = demo.load("video", scenes=1)
    assert (manifest.kind, len(manifest)) == ("video", 16)
    first, last = Opener().open(Path(manifest.rows["reference"][0])).frames([0, 31])
    assert np.abs(first.astype(int) - last).mean() > 10
