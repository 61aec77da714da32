import numpy as np
import pandas as pd
import pytest

from gsiqa.cli.main import main


@pytest.fixture
def study():
    """Ten scenes of three codecs at four sizes, seen from both kinds of view."""
    rng = np.random.default_rng(0)
    keys = {
        "scene": [f"scene {number}" for number in range(10)],
        "method": ["hac", "compgs", "light"],
        "level": [1, 2, 3, 4],
        "view": ["train", "novel"],
    }
    rows = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    mos = rows["level"] + 0.5 * (rows["view"] == "train") + rng.uniform(0, 0.4, len(rows))

    def noisy(level):
        return mos + rng.normal(0, level, len(rows))

    return rows.assign(
        id=[f"{number:05}.png" for number in rows.index],
        subset=np.where(rows["level"] % 2, "geometry", "color"),
        size_mb=2.0 ** rows["level"] * rows["method"].map({"hac": 1, "compgs": 1.5, "light": 3}),
        mos=mos,
        psnr=25 + 2 * noisy(2),
        dists=0.6 - 0.1 * noisy(0.3),
        vmaf=15 * noisy(0.6),
    )


@pytest.fixture
def save(tmp_path):
    def write(frame, name="table.csv", **options):
        frame.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return write


@pytest.fixture
def gsiqa(tmp_path):
    """Run a command, and give the table that it wrote."""

    def run(*arguments):
        main([*map(str, arguments), "--out", str(tmp_path / "out.csv")])
        return pd.read_csv(tmp_path / "out.csv", converters={"note": str})

    return run
