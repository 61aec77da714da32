"""A damaged splat or file of cameras gives pictures or one message, in little memory.

FUZZ_ROUNDS=2000 searches further.
"""

import json
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from gsiqa.errors import GsiqaError
from gsiqa.splat import coded
from gsiqa.splat.causes import likely_causes
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.comparison import ReferenceViews, ViewOptions
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.splat.gaussians import ARRAYS
from gsiqa.splat.paths import is_splat, splat_files
from tests.messy.test_fuzz import ROUNDS
from tests.splat.damage import damage
from tests.splat.delivered import gltf, ksplat, sog_files, spz, zipped
from tests.splat.test_camera_files import FILES, write_every_format
from tests.splat.test_files import CHUNK, PACKED, ROW, STANDARD, ply
from tests.splat.test_formats import SPLAT, checkpoint
from tests.splats import rig

MOST_BYTES = 100e6
SMALL = ViewOptions((16, None), frames=3)
NODES = [{"children": [1], "matrix": np.eye(4).ravel().tolist()}]
NODES += [{"mesh": 0, "scale": [1, 2, 3], "rotation": [1, 0, 0, 1], "translation": [0, 1, 0]}]
LEVELS = {"filenames": ["unit/meta.json"], "environment": "3.sog"}
LEVELS["tree"] = {"children": [{"lods": {0: {"file": 0, "offset": 0, "count": 2}}}]}
TEXT = ["ply", "format ascii 1.0", "element vertex 1", *(f"property float {n}" for n in STANDARD)]
SPLATS = {
    "text.ply": "\n".join([*TEXT, "end_header", " ".join(map(str, STANDARD.values()))]).encode(),
    "mip.ply": ply(("vertex", "double", STANDARD | {"filter_3D": 0.1}), order=">"),
    "packed.ply": ply(("chunk", "float", CHUNK), ("vertex", "uint", PACKED)),
    "a.splat": ROW * 3,
    **{f"{version}.spz": spz(version) for version in (2, 3, 4)},
    **{f"{version}.sog": zipped(sog_files(version)) for version in (1, 2, 3)},
    **{f"unit/{name}": content for name, content in sog_files(2).items()},
    "lod-meta.json": json.dumps(LEVELS).encode(),
    "a.glb": gltf(SPLAT, NODES),
    "a.gltf": gltf(SPLAT, NODES, binary=False),
    **{f"{level}.ksplat": ksplat(level) for level in (0, 1, 2)},
    "a.pt": checkpoint(SPLAT),
}
DAMAGED_SPLATS = [*(name for name in SPLATS if "webp" not in name), "a.ply", "a.gsvq"]
DAMAGED_SPLATS += ["unit/means_l.webp", "unit/palette.webp"]
RUNS = {
    "3dgs/cfg_args": "Namespace(eval=True, images='images_2', resolution=2, kernel_size=0.1)",
    "gsplat/cfg.yml": "antialiased: true\nnormalize_world_space: false\n",
    "ns/dataparser_transforms.json": json.dumps({"transform": np.eye(3, 4).tolist(), "scale": 1}),
    "ns/config.yml": "data: [a]\npipeline:\n  model: {background_color: white}\n"
    "  datamanager:\n    dataparser: {eval_mode: interval, eval_interval: 2, colmap_path: [b]}\n",
}
CAMERAS = [*FILES, "text/cameras.txt", "binary/sparse/0/cameras.bin"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("sound"))


def write_all(folder):
    for name, content in (SPLATS | {name: text.encode() for name, text in RUNS.items()}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    for name in ("", "3dgs", "gsplat", "ns"):
        write_ply(folder / name / "a.ply", replace(SPLAT, up="z"))
    coded.write(folder / "a.gsvq", Codec(SPLAT).encode(Setting(0, 4, 4)))
    write_every_format(folder / "cameras", rig(3, 0))
    write_every_format(folder / "3dgs", rig(3, 0))
    write_every_format(folder / "ns", rig(3, 0))
    return folder


def use_of(path):
    """What a comparison does with the file: it is a reference, a candidate, or their cameras."""
    if path.parent.name in ("3dgs", "gsplat", "ns"):
        return lambda: len(ReferenceViews(path.with_name("a.ply"), SMALL))
    if tops := [parent for parent in path.parents if parent.name == "cameras"]:
        options = ViewOptions(cameras=path)
        return lambda: len(ReferenceViews(tops[0].with_name("a.ply"), options))
    splat = path.parent if path.suffix == ".webp" else path
    views = ReferenceViews(sound := read_splat(splat), SMALL)

    def use():
        assert splat_files(splat) and is_splat(splat)
        model = read_splat(splat)
        assert all(np.isfinite(getattr(model, name)).all() for name in ARRAYS)
        if any(not np.array_equal(getattr(model, n), getattr(sound, n)) for n in ARRAYS):
            list(views.pairs(model))
            likely_causes(sound, model)
            len(ReferenceViews(model, SMALL))
            views.read(splat)

    return use


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [*DAMAGED_SPLATS, *RUNS, *(f"cameras/{n}" for n in CAMERAS)])
def test_damage_gives_pictures_or_a_message(folder, name):
    path, refused = folder / name, 0
    sound, use = path.read_bytes(), use_of(path)
    tracemalloc.start()
    try:
        for seed in range(ROUNDS):
            path.write_bytes(damage(sound, random.Random(seed)))
            try:
                use()
            except GsiqaError:
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
    finally:
        tracemalloc.stop()
        path.write_bytes(sound)
    assert refused
