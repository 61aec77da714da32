"""Tables of the papers' shapes, in layouts that the real downloads might have."""

from itertools import product

import pandas as pd
import pytest

from gsiqa.datasets import ieval15k, vbench
from gsiqa.datasets.splits import Split
from gsiqa.datasets.vocabulary import SCENE_SIZES
from gsiqa.errors import GsiqaError

IEVAL_SCENES = [scene for scene in SCENE_SIZES if scene != "dance"]
IEVAL_LEVELS = [
    *(
        f"{method}_g{g}_c{c}"
        for method in ("LightGS", "c3dgs", "Compact-3DGS", "CompGS")
        for g, c in product(range(1, 5), repeat=2)
    ),
    *(f"HAC_lmbda{value}" for value in ("0.400", "0.3", "0.2", "0.12", "0.06", "0.004")),
    *(f"Scaffold_DL0{number}" for number in range(1, 7)),
]
VBENCH_LEVELS = [
    *(
        f"{method}_{parameter}_CL{number}"
        for method, parameters in {
            "Compact3DGS": ("hashmap", "codebook", "lambda"),
            "CompGS": ("g-size", "c-size", "reg"),
            "c3dgs": ("c_size", "g_size"),
            "LightGaussian": ("prune", "c-ratio"),
        }.items()
        for parameter in parameters
        for number in range(1, 5)
    ),
    *(f"{method}_default" for method in ("Compact3DGS", "CompGS", "c3dgs", "LightGaussian")),
    *(f"{method}_CL{number}" for method in ("HAC", "Scaffold-GS") for number in range(1, 9)),
]


def write(root, names, **columns):
    (root / "media").mkdir()
    for name in names:
        (root / "media" / name).touch()
    pd.DataFrame({"name": names, "MOS": range(len(names)), **columns}).to_csv(root / "mos.csv")
    (root / "README.txt").write_text("Not a table.")
    return str(root)


def levels_by_subset(manifest):
    return manifest.rows.drop_duplicates(["method", "level"])["subset"].value_counts().to_dict()


def test_ieval15k_has_the_papers_counts(tmp_path):
    views = [f"{kind}_{number}" for kind in ("train", "test") for number in range(10)]
    names = [f"{'_'.join(parts)}.png" for parts in product(IEVAL_SCENES, IEVAL_LEVELS, views)]
    manifest = ieval15k.load("image", root=write(tmp_path, names))
    assert levels_by_subset(manifest) == {"geometry": 22, "color": 12, "mix": 36, "default": 6}
    assert (
        "15,200 images (15,200), 10 scenes (10), 76 levels (76), 20 views (20)" in manifest.notes[0]
    )
    assert manifest.rows["view"].value_counts().to_dict() == {"train": 7600, "novel": 7600}
    for name in ("scene", "paper"):
        assert (Split(name).partitions(manifest) == "test").sum() == 15_200 / 5


def test_vbench_has_the_papers_counts(tmp_path):
    names = [f"{scene}_{level}.mp4" for scene in SCENE_SIZES for level in VBENCH_LEVELS]
    manifest = vbench.load("video", root=write(tmp_path, names))
    assert "660 videos (660), 11 scenes (11), 60 levels (60)" in manifest.notes[0]
    assert levels_by_subset(manifest) == {"geometry": 38, "color": 16, "default": 6}
    assert manifest.kind == "video"


def test_a_subset_is_never_guessed(tmp_path):
    root = write(tmp_path, ["garden_CompGS_CL01_CL04.png", "garden_c3dgs_DL07.png"])
    manifest = ieval15k.load("image", root=root)
    assert manifest.rows["subset"].tolist() == ["", ""]
    assert "subset of 2 rows could not be derived" in manifest.notes[-1]


def test_levels_from_a_pattern_and_from_columns(tmp_path):
    root = write(tmp_path, ["room_x_CL01_CL04.png"], codec=["light-gs"])
    pattern = r"(?P<color_level>CL\d+)_(?P<geometry_level>CL\d+)"
    row = ieval15k.load("image", root=root, pattern=pattern).rows.iloc[0]
    assert (row["scene"], row["method"], row["subset"]) == ("room", "LightGaussian", "color")


def test_two_label_tables_need_a_choice(tmp_path):
    root = write(tmp_path, ["garden_HAC_DL01.png"])
    (tmp_path / "copy.csv").write_text((tmp_path / "mos.csv").read_text())
    with pytest.raises(GsiqaError, match=r"data\.labels=FILE"):
        ieval15k.load("image", root=root)
