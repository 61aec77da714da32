"""Every paper's network learns, from random weights, two scores that have separate causes.

Noise that dims the green sets `mos`, and a red tint sets `color`, on scales far apart. Two outputs
that have learned alike correlate with each by 0.71 at best, so neither can pass for the other.
"""

import numpy as np
import pandas as pd
import pytest

from tests import commands
from tests.scoring.pictures import save
from tests.studies import write_video

pytestmark = pytest.mark.usefixtures("blank_figures")

RESNET = "network.backbone=test_resnet.r160_in1k"
CROPS = ["sampler.train_crops=1", "sampler.eval_crops=1"]
CLIPS = ["sampler.grid=1", "sampler.frames=2", "sampler.eval_clips=1"]
IMAGE = {
    "maniqa": ["network.backbone=vit_tiny_patch16_224.augreg_in21k_ft_in1k", "network.dropout=0"],
    "hyperiqa": [RESNET, *CROPS, "optim.lr=5e-3", "data.min_samples=450"],
    "dbcnn": [*CROPS, "sampler.size=8", "network.distortion_backbone=scnn", "data.min_samples=630"],
    "tres": [RESNET, *CROPS],
    "stairiqa": [RESNET, *CROPS, "optim.lr=3e-3", "data.min_samples=450"],
    "musiq": [
        RESNET,
        "network.width=64",
        "network.layers=1",
        "sampler.train_patches=1",
        "data.min_samples=450",
    ],
    "liqe": [*CROPS, "optim.lr=3e-4"],
}
VIDEO = {
    "fastvqa": [*CLIPS, "network.depths=[2]"],
    "dover": [*CLIPS, "sampler.resized_frames=2", "network.aesthetic_depths=[1]"],
    "simplevqa": [
        *(RESNET, "sampler.size=32", "sampler.short_side=32"),
        *("sampler.train_frames=1", "sampler.motion_frames=2"),
    ],
    "vsfa": [RESNET, "optim.lr=5e-3", "data.min_samples=1200"],
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("learning"), []
    for scene, noise, tint in np.ndindex(4, 3, 3):
        rng, name = np.random.default_rng([scene, noise, tint]), f"{scene}{noise}{tint}"
        colour = np.array([70 + 55 * tint, 180 - 55 * noise, 120]) + rng.normal(0, 3, 3)
        frames = rng.normal(colour, 3 + 10 * noise, (2, 32, 32, 3)).clip(0, 255).astype(np.uint8)
        save(folder / f"{name}.png", frames[0])
        write_video(folder / f"{name}.mkv", frames, "ffv1", "bgr0")
        rows.append({"file": name, "scene": scene, "mos": 80 - 20 * noise, "color": 3 - tint})
    table = pd.DataFrame(rows)
    for suffix in ("png", "mkv"):
        table.assign(file=table["file"] + f".{suffix}").to_csv(
            folder / f"{suffix}.csv", index=False
        )
    return folder


@pytest.mark.parametrize("model", [*IMAGE, *VIDEO])
def test_each_score_is_learned_on_its_own_scale(model, tables, tmp_path):
    table = commands.on_table(tables / ("png.csv" if model in IMAGE else "mkv.csv"), tmp_path)
    steps = ["data.batch_size=9", "data.min_samples=270", "trainer.max_epochs=1"]
    optim = ["optim.lr=1e-3", "optim.backbone_lr=null", "optim.head_only_epochs=0"]
    own = (IMAGE | VIDEO)[model]
    commands.train(*commands.tiny(model), *table, "data.scores=[color]", *steps, *optim, *own)
    tested = commands.predictions(tmp_path)
    for score, label in ((model, "mos"), (f"{model}_color", "mos_color")):
        assert tested[score].corr(tested[label]) > 0.8
        assert (tested[score] - tested[label]).abs().mean() < 0.6 * tested[label].std()
