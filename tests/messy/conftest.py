"""One small study, and every command that reads a table of it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.cli.main import main
from gsiqa.datasets import table
from gsiqa.datasets.splits import Split
from gsiqa.io.tables.write import write_csv
from gsiqa.splat.camera_json import write_cameras
from tests.splats import rig

SCENES = ("café", "old town", "00001", "<script>", "=1+1")


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a study, n=5")
    (folder / "renders").mkdir()
    for number in range(30):
        pixels = np.random.default_rng(number).integers(256, size=(8, 8, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(folder / "renders" / f"{number:05}.png")
    write_cameras(folder / "cameras.json", rig(12, 0))
    return folder


@pytest.fixture(scope="package")
def tables():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        product(SCENES, "ab", (1.5, 2.5, 4.5)), columns=["scene", "method", "size_mb"]
    )
    rows.insert(0, "image", [f"renders/{number:05}.png" for number in rows.index])
    mos = rows["size_mb"] + rng.uniform(0, 0.9, len(rows))
    scores = rows.assign(mos=mos, psnr=25 + mos + rng.normal(size=30), dists=rng.random(30) / mos)
    votes = rows[["image"]].merge(pd.Series(["Zoë", "ann", "=bo"], name="rater"), how="cross")
    votes["vote"] = rng.integers(2, 10, len(votes)) / 2
    return {
        "scores": scores.round(4),
        "votes": votes,
        "wide votes": votes.pivot(index="image", columns="rater", values="vote").reset_index(),
        "views": pd.DataFrame({"name": ["test/IMG_003.png", "test/IMG_007.png"], "score": 0.5}),
    }


READERS = {
    "split": ("scores", ""),
    "describe": ("scores", "describe TABLE"),
    "correlate": ("scores", "correlate TABLE"),
    "compare": ("scores", "compare TABLE"),
    "fuse": ("scores", "fuse TABLE"),
    "codecs": ("scores", "codecs TABLE --anchor a"),
    "mos": ("votes", "mos TABLE"),
    "mos, wide": ("wide votes", "mos TABLE"),
    "viewpoints": ("views", "viewpoints CAMERAS --held-out TABLE --train 2"),
}


@pytest.fixture(params=READERS)
def reader(request, folder, tables):
    """A clean table, and a function from its file to what the command writes."""
    name, command = READERS[request.param]

    def result_of(path):
        out = folder / "out.csv"
        if command:
            paths = {"TABLE": str(path), "CAMERAS": str(folder)}
            main([*(paths.get(word, word) for word in command.split()), "--out", str(out)])
        else:
            manifest = table.load("image", labels=str(path))
            rows = manifest.rows[["id", "scene", "mos", "size_mb"]]
            write_csv(out, rows.assign(partition=Split().partitions(manifest)))
        return out.read_text("utf-8")

    return tables[name], result_of
