"""Does a SplatQA checkpoint trained on the demo find local damage, or flicker?

python -m benchmarks.splatqa RUN/best.ckpt [val]
"""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

import gsiqa
from gsiqa.datasets.demo.build import DemoSettings
from gsiqa.datasets.demo.levels import compress_all_levels
from gsiqa.datasets.demo.scenes import build_scene
from gsiqa.io.tables.write import as_text
from gsiqa.runtime.seeds import generator_for
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.render import render, to_bytes

type Row = dict[str, Any]


def local_damage(scorer: Any, name: str) -> Iterator[Row]:
    """A compressed render's pixels in one rectangle of the clean one.

    The AUC is the chance that a pixel inside has a lower score than one outside.
    """
    scene = build_scene(name, 0)
    levels = list(compress_all_levels(scene, name, 0))
    for view in range(3):
        cameras = DemoSettings("image", 1, 3, 0).cameras(view)
        (clean,) = _frames(scene, cameras)
        for level in (each for each in levels if min(each.geometry_level, each.color_level) <= 2):
            (spoilt,) = _frames(level.gaussians, cameras)
            sides = np.array(clean.shape[:2]) * 2 // 5
            rng = generator_for(name, view, level.geometry_level, level.color_level)
            top, left = rng.integers(np.array(clean.shape[:2]) - sides)
            inside = np.zeros(clean.shape[:2], bool)
            inside[top : top + sides[0], left : left + sides[1]] = True
            found = scorer.quality_map(np.where(inside[..., None], spoilt, clean), clean)
            scores = np.kron(found.scores, np.ones((found.cell,) * 2))[
                : len(clean), : clean.shape[1]
            ]
            wins = mannwhitneyu(scores[~inside], scores[inside]).statistic
            yield {"auc": wins / inside.sum() / (~inside).sum()}


def flicker(scorer: Any, name: str) -> Iterator[Row]:
    """Two equally damaged orbits, and the orbit that takes their frames in turn."""
    scene, cameras = build_scene(name, 0), DemoSettings("video", 1, 1, 0).cameras(0)
    clean = _frames(scene, cameras)
    codings = (islice(compress_all_levels(scene, name, seed), 0, None, 3) for seed in (0, 1))
    pairs = {
        "two codings of one level": [
            [_frames(level.gaussians, cameras) for level in pair]
            for pair in zip(*codings, strict=True)
        ]
    }
    pairs["darker and brighter"] = [
        [(first * gain).clip(0, 255).astype(np.uint8) for gain in (0.95, 1.05)]
        for first, _ in pairs["two codings of one level"]
    ]
    for kind, found in pairs.items():
        for first, second in found:
            turns = np.stack([(first, second)[n % 2][n] for n in range(len(first))])
            steady = np.mean([scorer(each, clean) for each in (first, second)])
            drop = steady - scorer(turns, clean)
            yield {"flicker": kind, "share ranked lower": drop > 0, "drop": drop}


def _frames(gaussians: Gaussians, cameras: list[Camera]) -> np.ndarray:
    return np.stack([to_bytes(render(gaussians, camera)) for camera in cameras])


def main(path: str, partition: str = "test") -> None:
    scorer: Any = gsiqa.load(path)
    scenes = sorted({row.split("/")[0] for row in scorer.card.training.partitions[partition]})
    measure = flicker if scorer.sampler.kind == "video" else local_damage
    table = pd.DataFrame(row for name in scenes for row in measure(scorer, name))
    groups = table.groupby(table.pop("flicker") if measure is flicker else lambda _: "all")
    print(as_text(groups.mean().assign(cases=groups.size()).reset_index()))


if __name__ == "__main__":
    main(*sys.argv[1:])
