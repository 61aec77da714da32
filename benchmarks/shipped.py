"""Check the shipped `splatqa` on any folder of splats: its map, order, sizes and use as a loss.

python -m benchmarks.shipped DIR
"""

import sys
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.stats import mannwhitneyu

import gsiqa
from gsiqa.datasets.splats.build import scenes_in
from gsiqa.datasets.splats.damage import DAMAGES
from gsiqa.datasets.splats.shot import Shot, shot_of
from gsiqa.io.tables.write import as_text
from gsiqa.media.base import Frame
from gsiqa.runtime.seeds import generator_for
from gsiqa.scoring.scorers.base import Scorer

SEVERITIES = (0.1, 0.4, 0.7, 1.0)
STEPS = 30


def spoilt(shot: Shot, damage: str, severity: float) -> Frame:
    return DAMAGES[damage](shot, severity, generator_for(damage)).picture()


def map_auc(scorer: Scorer, damaged: Frame, clean: Frame, rng: np.random.Generator) -> float:
    """The chance that a pixel in a rectangle of damage scores below one outside it. The rectangle
    lies about a changed pixel, and may hold much that the damage left as it was."""
    if not len(changed := np.argwhere((damaged != clean).any(2))):
        return np.nan
    sides = np.array(clean.shape[:2]) * 3 // 10
    top, left = (rng.choice(changed) - sides // 2).clip(0, clean.shape[:2] - sides)
    inside = np.zeros(clean.shape[:2], bool)
    inside[top : top + sides[0], left : left + sides[1]] = True
    found = scorer.quality_map(np.where(inside[..., None], damaged, clean), clean)
    scores = np.kron(found.scores, np.ones((found.cell,) * 2))[: len(clean), : clean.shape[1]]
    return float(
        mannwhitneyu(scores[~inside], scores[inside]).statistic / inside.var() / inside.size**2
    )


def optimised(scorer: Scorer, damaged: Frame, clean: Frame) -> Frame:
    picture, target = (torch.tensor(each).permute(2, 0, 1) / 255 for each in (damaged, clean))
    loss, optimiser = gsiqa.as_loss(scorer), torch.optim.Adam([picture.requires_grad_()], 0.005)
    for _ in range(STEPS):
        optimiser.zero_grad()
        loss(picture, target).backward()
        optimiser.step()
        picture.data.clamp_(0, 1)
    return (255 * picture.detach().permute(1, 2, 0)).round().byte().numpy()


def main(folder: str) -> None:
    scorer, rows, scenes = gsiqa.load("splatqa"), [], scenes_in(Path(folder))
    judges = {name: gsiqa.load(name) for name in ("psnr", "dists")}
    for place, (damage, scene) in enumerate(zip(DAMAGES, cycle(scenes), strict=False)):
        rng = generator_for("checks", damage)
        # Drawn from its Gaussians even where it is a photograph, so that any size can be had.
        shot = replace(shot_of(scene.content, (512, 512), rng), drawn=None)
        clean, pictures = shot.picture(), [spoilt(shot, damage, each) for each in SEVERITIES]
        scores = scorer.batch(pictures, [clean] * len(pictures))
        row = {
            "damage": damage,
            "scene": scene.name,
            "rises": sum(after > before for before, after in pairwise(scores)),
            "auc": np.nanmean([map_auc(scorer, each, clean, rng) for each in pictures[1:3]]),
            "at_512": scores[2],
        }
        if place % 3 == 0:
            large = replace(shot, camera=shot.camera.resized(round(shot.camera.width * 2880 / 512)))
            row["at_4k"] = scorer(spoilt(large, damage, SEVERITIES[2]), large.picture())
        if place % 8 == 1:
            for when, picture in enumerate((pictures[2], optimised(scorer, pictures[2], clean))):
                moment = ("before", "after")[when]
                row |= {f"{name}_{moment}": judge(picture, clean) for name, judge in judges.items()}
        rows.append(row)
    table = pd.DataFrame(rows)
    print(as_text(table), f"Mean AUC {table['auc'].mean():.3f}", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
