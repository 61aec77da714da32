"""Prune a model by what its Gaussians add to views, and refit the rest to the whole model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched

import numpy as np
from jaxtyping import Float32
from scipy.spatial.transform import Rotation

from gsiqa.splat import project as p
from gsiqa.splat.camera import Camera
from gsiqa.splat.contribution import layers
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC
from gsiqa.splat.quantise import survivors
from gsiqa.splat.render import view_by_view
from gsiqa.splat.slopes import COLOUR, OPACITY, PLACE, SCALE, TURN, WEIGHT, slopes

VIEWS_A_STEP = 4
RATES = np.array([*np.repeat([0.06, 0.1, 0.05, 0.8], 3), 0.3, 0], np.float32)
"""Of a full step, for each column of the slopes. At twice these, overlapping shapes overshoot."""
SHARED_LOSS = 0.06
"""Gaussians of one colour can each be spared, but not all. So their share in pixels counts too."""


@dataclass(frozen=True)
class Weighed:
    gaussians: Gaussians
    curvatures: Float32[np.ndarray, "n 14"]
    """The mean over the views, with the columns of `slopes`."""

    @property
    def importance(self) -> Float32[np.ndarray, " n"]:
        return self.curvatures[:, OPACITY] + SHARED_LOSS * self.curvatures[:, COLOUR.start]

    @property
    def least_importance(self) -> float:
        """Not that of the very least, which is often nothing."""
        return float(np.quantile(self.importance, 0.1))

    def pruned(self, share: float) -> Weighed:
        kept = survivors(self.importance, share)
        return Weighed(self.gaussians.take(kept), self.curvatures[kept])


class Refitter:
    def __init__(
        self, reference: Gaussians, cameras: Sequence[Camera], on_step: Callable[[], object] = int
    ) -> None:
        def draw(camera: Camera) -> np.ndarray:
            return layers(p.project(reference, camera)[0], camera).astype(np.float16)

        self._on_step = on_step
        views = list(zip(cameras, view_by_view(draw, cameras), strict=True))
        self._views = [views[i] for i in np.random.default_rng(0).permutation(len(views))]

    def refitted(self, model: Gaussians, before: np.ndarray | None = None) -> Weighed:
        """One pass through the views. Without the curvatures of a pass `before`, it only weighs."""
        curvatures = np.zeros((len(model), WEIGHT + 1), np.float32)
        for views in batched(self._views, VIEWS_A_STEP, strict=False):
            self._on_step()
            sums = np.zeros((len(model), 2, WEIGHT + 1), np.float32)
            for found, numbers in view_by_view(partial(_of_view, model), views):
                sums[numbers] += found
            curvatures += sums[:, 1]
            if before is not None:
                model = _stepped(model, sums[:, 0] * RATES, sums[:, 1] + len(views) * before)
        return Weighed(model, curvatures / len(self._views))


def _of_view(model: Gaussians, view: tuple[Camera, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return slopes(model, view[0], view[1].astype(np.float32))


def _stepped(model: Gaussians, pulls: np.ndarray, curvatures: np.ndarray) -> Gaussians:
    """A Gauss-Newton step, damped by the Gaussian's share in its pixels, since all move at once."""
    loss, colour = curvatures[:, OPACITY, None], curvatures[:, COLOUR.start, None]
    damping = colour / (curvatures[:, WEIGHT, None] + 1e-6)
    # What hardly shows in the picture must not run away.
    floor = 0.05 * loss + 0.003 * colour + 1e-6
    for part in (SCALE, TURN, slice(OPACITY, OPACITY + 1)):
        curvatures[:, part] += floor
    sizes = model.scales.max(axis=1, keepdims=True) + 1e-12
    curvatures[:, PLACE] += floor / sizes**2
    steps = (damping * pulls / (curvatures + 1e-6)).clip(-0.3, 0.3)
    moves = (damping * pulls[:, PLACE] / curvatures[:, PLACE]).clip(-0.3 * sizes, 0.3 * sizes)
    axes = Rotation.from_quat(model.rotations, scalar_first=True)
    harmonics = model.harmonics.copy()
    harmonics[:, 0] += steps[:, COLOUR] / DC
    return replace(
        model,
        means=model.means + axes.apply(moves).astype(np.float32),
        scales=model.scales * np.exp(steps[:, SCALE]),
        rotations=(axes * Rotation.from_rotvec(steps[:, TURN])).as_quat(scalar_first=True),
        opacities=np.minimum(model.opacities * np.exp(steps[:, OPACITY]), model.opacities.clip(1)),
        harmonics=harmonics,
    )
