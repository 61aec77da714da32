"""From a file of cameras to the views that a study shows."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.splat.camera_files import CameraSet
from gsiqa.splat.run_cameras import run_cameras
from gsiqa.study.viewpoints import lists
from gsiqa.study.viewpoints.choose import COUNT, choose
from gsiqa.study.viewpoints.criteria import Angle


@dataclass(frozen=True)
class Viewpoints:
    table: pd.DataFrame
    among: CameraSet
    held_out: frozenset[str]
    notes: list[str]


def select_viewpoints(
    cameras: Path,
    held_out: Path | None = None,
    every: int | None = None,
    train: int = COUNT,
    novel: int = COUNT,
    angle: Angle = "smallest",
    seed: int = 0,
) -> Viewpoints:
    found, _ = run_cameras(cameras)
    held, notes = lists.held_out(found, held_out, every)
    kinds = (("training", len(found.cameras) - len(held), train), ("held-out", len(held), novel))
    notes += [
        f"Too few {kind} cameras to choose {wanted} from: all {count} are listed."
        for kind, count, wanted in kinds
        if 0 < count < wanted
    ]
    return Viewpoints(choose(found.cameras, held, train, novel, angle, seed), found, held, notes)
