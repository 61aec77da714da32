"""Which Gaussians are a model's subject, and what can be seen from a point among them."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial import ConvexHull, KDTree

from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import FAR, MOST_FLOATERS, weighted_quantile
from gsiqa.splat.quantise import significance

SAMPLE, STAND_INS = 12_000, 100_000
ISOLATED = 8
"""In usual distances between neighbours."""
CELLS = 4
"""Along each face of the cube by which directions are told apart."""
IN_THE_WAY = 0.2
"""The optical depth at which a surface is there, however thin it is."""
SURROUNDED = 0.4
DEEP = 0.06
"""In radii."""


@dataclass(frozen=True)
class Outlook:
    depths: Float[np.ndarray, " directions"]
    """How far one sees. Infinite where nothing is in the way."""
    seen: Bool[np.ndarray, " n"]

    @property
    def enclosure(self) -> float:
        return float(np.isfinite(self.depths).mean())

    @property
    def clearance(self) -> float:
        return float(np.quantile(self.depths, 0.05, method="lower"))


class Layout:
    """From a sample. Nothing depends on the model's scale or on where its origin is."""

    def __init__(self, gaussians: Gaussians) -> None:
        total = len(gaussians)
        drawn = np.random.default_rng(0).choice(total, min(STAND_INS, total), replace=False)
        some = gaussians.take(drawn).with_degree(0)
        self.stand_in = replace(some, scales=some.scales * (total / len(some)) ** 0.5)
        """Fewer and larger Gaussians that hide as much. The sample is its first."""
        sample = some.take(slice(SAMPLE))
        count = len(sample)
        self.points, self.weights = sample.means.astype(float), sample.opacities + 1e-6
        # Averaged over directions, a flat Gaussian shows half of its area.
        self._areas = np.pi * significance(sample).astype(float) * total / count

        middle = weighted_quantile(self.points, self.weights, 0.5)
        radii = np.linalg.norm(self.points - middle, axis=1)
        usual = weighted_quantile(radii, self.weights, 0.5)
        far = (radii > FAR * usual) & (usual > 0)
        self.is_scene = self.outlook(middle, far).enclosure >= SURROUNDED
        """Whether far Gaussians surround the subject, as a garden does its table."""
        if not self.is_scene:
            spacing = KDTree(self.points).query(self.points, k=[min(8, count)])[0][:, 0]
            isolated = spacing > ISOLATED * np.median(spacing)
            if np.average(far & ~isolated, weights=self.weights) >= MOST_FLOATERS:
                far &= isolated
        self.subject = ~far
        points, weights = self.points[~far], self.weights[~far]
        low, high = (weighted_quantile(points, weights, q) for q in (0.002, 0.998))
        self.centre, self.extent = (low + high) / 2, high - low
        reach = np.linalg.norm(points - self.centre, axis=1) + 2 * sample.scales[~far].max(axis=1)
        self.radius = max(float(weighted_quantile(reach, weights, 0.995)), 1e-9)

    def is_deep(self) -> Bool[np.ndarray, " n"]:
        """Whether each lies well inside the subject's hull."""
        points = (self.points - self.centre) / self.radius
        corners = points[self.subject][:2000]
        if len(corners) < 4:
            return np.zeros(len(points), bool)
        planes = ConvexHull(corners, qhull_options="QJ").equations[:, :, None].astype(np.float32)
        heights = (points @ plane[:3] + plane[3] for plane in planes)
        return reduce(np.maximum, heights)[:, 0] < -DEEP

    def outlook(self, place: Float[np.ndarray, "3"], among: np.ndarray | bool = True) -> Outlook:
        """Through a coarse depth buffer in every direction."""
        offsets = self.points - place
        distances = np.linalg.norm(offsets, axis=1) + 1e-30
        cells, directions = _cells(offsets), 6 * CELLS**2
        # No Gaussian stops the light alone, since it may stand for many that lie elsewhere.
        stopped = self._areas * among / distances**2 * directions / (4 * np.pi)
        stopped = stopped.clip(max=0.4 * IN_THE_WAY)
        order = np.lexsort((distances, cells))
        totals = np.append(0, np.cumsum(stopped[order]))
        starts = np.searchsorted(cells[order], np.arange(directions + 1))
        ends = np.searchsorted(totals, totals[starts[:-1]] + IN_THE_WAY)
        closed = ends <= starts[1:]
        depths = np.full(directions, np.inf)
        depths[closed] = distances[order[ends[closed] - 1]]
        return Outlook(depths, distances <= 1.25 * depths[cells])


def _cells(offsets: Float[np.ndarray, "n 3"]) -> np.ndarray:
    axis = abs(offsets).argmax(axis=1)
    turned = np.take_along_axis(offsets, (axis[:, None] + np.arange(3)) % 3, axis=1)
    angles = np.arctan2(turned[:, 1:], abs(turned[:, :1]))
    row, column = ((angles * 2 / np.pi + 0.5) * CELLS).astype(int).clip(0, CELLS - 1).T
    return ((2 * axis + (turned[:, 0] < 0)) * CELLS + row) * CELLS + column
