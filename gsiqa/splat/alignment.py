"""Same model, other axes: converters swap and negate axes without saying so.

Each of the 48 ways is tried on a sample of the smaller model, whose Gaussians are compared with
their nearest in the larger.
"""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from jaxtyping import Float
from scipy.spatial import KDTree

from gsiqa.runtime.hardware import cores
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC
from gsiqa.splat.transform import scaled_axes, transformed

type Turn = Float[np.ndarray, "3 3"]

TURNS = tuple(
    np.eye(3)[list(order)] * np.array(signs)[:, None]
    for order in permutations(range(3))
    for signs in product((1, -1), repeat=3)
)
"""The first changes nothing."""
SAMPLE = 1000
CLEARLY_BETTER = 1.5
"""A symmetric model fits in several ways. It is turned only for a fit better by this factor."""
COINCIDING = 0.9
"""The share of a copy's Gaussians that are four times nearer to one of the other model's than to
its next. By chance, on one surface, it is a sixteenth."""
NEAR = 0.1
"""Of the model's radius."""


def find_turn(model: Gaussians, reference: Gaussians) -> Turn | None:
    """What takes the model into the reference's axes. None if they are not one model."""
    swapped = len(model) > len(reference)
    smaller, larger = (reference, model) if swapped else (model, reference)
    drawn = np.random.default_rng(0).choice(len(smaller), min(SAMPLE, len(smaller)), replace=False)
    sample = smaller.take(drawn).with_degree(min(1, smaller.degree, larger.degree))
    search = _NeighbourSearch.of(larger)
    misfits = np.array([search.misfit(transformed(sample, turn)) for turn in TURNS])
    best = int(misfits.argmin()) if misfits[0] > CLEARLY_BETTER * misfits.min() else 0
    sample = transformed(sample, TURNS[best])
    in_order = len(model) == len(reference) and search.is_shaken(sample, drawn)
    if not (in_order or search.is_same_model(sample)):
        return None
    return TURNS[best].T if swapped else TURNS[best]


def described(turn: Turn) -> str:
    """As in '(x, y, z) → (x, −y, −z)'."""
    axes = ("−" * int(row.sum() < 0) + "xyz"[abs(row).argmax()] for row in turn)
    return f"(x, y, z) → ({', '.join(axes)})"


@dataclass(frozen=True)
class _NeighbourSearch:
    model: Gaussians
    tree: KDTree
    radius: float

    @classmethod
    def of(cls, model: Gaussians) -> _NeighbourSearch:
        some = model.sample(10 * SAMPLE)
        distances = np.linalg.norm(some.means - np.median(some.means, axis=0), axis=1)
        radius = max(float(np.median(distances + some.scales.max(axis=1))), 1e-12)
        return cls(model, KDTree(model.means, leafsize=32, balanced_tree=False), radius)

    def misfit(self, sample: Gaussians) -> float:
        """The product of the errors in place, colour and shape, so that each counts by ratio."""
        # Inexact, since an exact search is slow from far outside a model.
        distances, nearest = self.tree.query(sample.means, eps=1, workers=min(cores(), 8))
        others = self.model.take(nearest).with_degree(sample.degree)
        place = np.exp(np.log(distances / self.radius + 1e-5).mean())
        colour = DC * abs(sample.harmonics - others.harmonics).mean()
        shape = abs(_shapes(sample) - _shapes(others)).mean()
        return float(place * (colour + 1e-3) * (shape + 1e-3))

    def is_shaken(self, sample: Gaussians, places: np.ndarray) -> bool:
        """Whether it is the model's Gaussians at these places, moved by noise and little else."""
        before = self.model.means[places].astype(float)
        terms = np.column_stack([before - before.mean(axis=0), np.ones(len(before))])
        orderly = terms @ np.linalg.lstsq(terms, sample.means - before)[0]
        return bool(np.median(np.linalg.norm(orderly, axis=1)) < NEAR * self.radius)

    def is_same_model(self, sample: Gaussians) -> bool:
        """Either the same Gaussians, or as after retraining, the same surfaces and colours."""
        distances, nearest = self.tree.query(sample.means, k=[1, 2])
        if len(self.model) > 1 and np.mean(4 * distances[:, 0] <= distances[:, 1]) >= COINCIDING:
            return True
        others = self.model.take(nearest[:, 0])
        spacing, around = self.tree.query(others.means, k=[min(k, len(self.model)) for k in (2, 8)])
        sizes = np.median(sample.scales, axis=1)
        gap = np.median(distances[:, 0] / (spacing[:, 1] + sizes + 1e-12))
        ours, theirs = _colours(sample), _colours(others)
        if len(sample) < 30 or min(each.var(axis=0).sum() for each in (ours, theirs)) < 1e-4:
            return bool(gap < 1)
        at_best = _agreement(theirs, _colours(self.model.take(around[:, 0])))
        needed = max(2.5 / len(sample) ** 0.5, 0.5 * at_best)
        near = gap < 1 or np.median(distances[:, 0]) < NEAR * self.radius
        return bool(near and _agreement(ours, theirs) > needed)


def _shapes(gaussians: Gaussians) -> Float[np.ndarray, "n 3 3"]:
    axes = scaled_axes(gaussians)
    sizes = np.square(gaussians.scales.astype(float)).sum(axis=1)
    return axes @ axes.mT / (sizes[:, None, None] + 1e-40)


def _colours(gaussians: Gaussians) -> Float[np.ndarray, "n 3"]:
    return (0.5 + DC * gaussians.harmonics[:, 0]).clip(0, 1)


def _agreement(ours: Float[np.ndarray, "n 3"], theirs: Float[np.ndarray, "n 3"]) -> float:
    """Lin's concordance: 1 for equal colours, and 0 for colours that are paired at random."""
    offset = np.square(ours.mean(axis=0) - theirs.mean(axis=0))
    by_chance = (ours.var(axis=0) + theirs.var(axis=0) + offset).sum()
    return float(1 - np.square(ours - theirs).sum(axis=1).mean() / (by_chance + 1e-12))
