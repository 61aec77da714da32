"""`data=splats`: damaged renders of any folder of splats, labelled by a scorer."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PositiveInt

from gsiqa.analysis.fusion.formula import Fusion, Term
from gsiqa.datasets import table
from gsiqa.datasets.splats.build import RenderPlan, rendered
from gsiqa.datasets.splats.damage import DAMAGES
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.files import cache_root
from gsiqa.manifest import COMPUTED, Manifest, Stimulus
from gsiqa.media.base import Kind, Preparation
from gsiqa.media.opener import Opener
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import load_scorers
from gsiqa.scoring.scorers.fused import FusedScorer
from gsiqa.scoring.scorers.job import failures, run_job
from gsiqa.scoring.scorers.settings import Settings


class RaisedTerm(Term):
    """A cost that grows as a power, since people mind the first damage most."""

    power: float

    def __call__(self, values: ArrayLike) -> np.ndarray:
        distance = (self.origin - np.asarray(values, float)) / self.unit
        return -self.weight * distance.clip(min=0) ** self.power


FUSION = Fusion(
    name="teacher",
    combine="sum",
    offset=10,
    terms=(
        RaisedTerm(metric="dists_256", origin=0, unit=-1, weight=11.43, power=0.7),
        RaisedTerm(metric="vmaf", origin=97.43, unit=100, weight=2.47, power=1),
    ),
)
"""Least squares on Explicit-NeRF-QA's 420 ratings (Xing et al.), with 10 for an identical picture.
PSNR, SSIM and LPIPS get no weight there. Sharpening, which VMAF rewards, earns nothing."""
VMAF_SIDE = 720
"""The shorter side at which it sees every picture, so that a label means the same at any size."""


def load(
    wanted: Kind,
    /,
    root: str,
    teacher: str | None = None,
    views: PositiveInt = 8,
    copies: PositiveInt = 8,
    sides: tuple[int, int] = (320, 1152),
    damages: list[str] | None = None,
    seed: int = 0,
    weights: str | None = None,
) -> Manifest:
    if wanted != "image":
        raise GsiqaError("data=splats makes still pictures, and this model trains on videos.")
    plan = RenderPlan(views, copies, sides, list(DAMAGES) if damages is None else damages, seed)
    folder = table.existing_folder(root)
    scorer = _teacher(teacher, Settings(weights=Path(weights).expanduser() if weights else None))
    rows = rendered(folder, plan)
    stimuli = [Stimulus(Path(row["path"]), Path(row["reference"])) for row in rows]
    results = run_job([scorer], stimuli, f"Labelling with {scorer.info.name}")
    if faults := [f"{rows[place]['path']}: {why}" for place, why in failures(results).items()]:
        raise GsiqaError(listing("The teacher cannot score every render", faults))
    labels = np.array([result["score"] for (result,) in results])
    if teacher is None:
        labels = labels.clip(min=0)
    renders = cache_root() / "splats"
    records = (
        row
        | {"mos": label, "label_source": COMPUTED}
        | {role: Path(row[role]).relative_to(renders).as_posix() for role in ("path", "reference")}
        for row, label in zip(rows, labels.tolist(), strict=True)
    )
    manifest = table.from_records("splats", str(renders), records, scorer.info.higher_is_better)
    by = teacher or f"a fusion of {' and '.join(FUSION.metrics)}"
    note = f"The labels are computed by {Path(by).name}."
    return replace(manifest, source=folder, notes=(*manifest.notes, note))


def _teacher(name: str | None, settings: Settings) -> Scorer:
    if name is None:
        at_one_size = replace(settings, opener_for=lambda _: Opener(Preparation(VMAF_SIDE)))
        members = [*load_scorers(["dists_256"], settings), *load_scorers(["vmaf"], at_one_size)]
        return FusedScorer(FUSION, members)
    return load_scorers([name], settings)[0]
