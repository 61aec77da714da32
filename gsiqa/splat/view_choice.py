"""Choose views that cover a model which comes without cameras.

An object is seen from all round, since files rarely say which way is up, and from close by.
A room, or a scene with far surroundings, is seen from within.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from gsiqa.splat.camera import Camera
from gsiqa.splat.contribution import visibility
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import AXES, COLMAP_UP
from gsiqa.splat.quantise import cluster_centres
from gsiqa.splat.surroundings import Layout, Outlook

type Vector = Float[np.ndarray, "3"]

FOV_DEGREES, FOV_WITHIN_DEGREES = 40, 70
CLOSE_SHARE = 3 / 8
CLOSE_DISTANCE = 1.3
"""In radii, which shows the model at a little over twice the size of a whole view."""
TRIED_PLACES = 96
MANY_PLACES = 0.4
ENCLOSED, SEALED = 0.7, 0.92
"""Shares of the directions in which something is seen."""
WIDE = 0.38
"""How far one usually sees in a room, in its radii."""
SOME_CONTENTS, MANY_CONTENTS = 0.1, 0.25
"""Of what is seen from within, the share that does not show from outside."""
MOST_SHELL = 0.3
"""The share of a room's Gaussians that may show only from outside."""
LEAST_CLEARANCE = 0.06
"""In radii. A camera needs that much room."""


class ViewChooser:
    """Square views. Each seed gives other ones."""

    def __init__(self, gaussians: Gaussians) -> None:
        self.layout = Layout(gaussians)
        self._up = AXES[gaussians.up or COLMAP_UP]
        self.share_within = self._share_within()
        _, along_y, along_z = self.layout.extent
        # Scanners put z up and do not say so. Their rooms are low along z, and long along y.
        if not gaussians.up and self.share_within == 1 and along_y > 1.5 * along_z:
            self._up = AXES["z"]

    def views(self, side: int, count: int, seed: int = 0) -> dict[str, Camera]:
        rng = np.random.default_rng(seed)
        within = int(count * self.share_within)
        close = int((count - within) * CLOSE_SHARE)
        kinds = {
            "around": self._around(side, count - within - close, rng),
            "close": self._close(side, close, rng),
            "within": self._within(side, within, rng),
        }
        return {f"{kind} {n}": c for kind, some in kinds.items() for n, c in enumerate(some, 1)}

    def _share_within(self) -> float:
        """A statue is as hollow as a room, but a room is wide and holds what only shows within.

        A wide shell with little in it may be a bare room or a teapot, and gets half of each.
        """
        layout, outlooks = self.layout, [outlook for _, outlook in self._places]
        if layout.is_scene or not outlooks or outlooks[0].enclosure < ENCLOSED:
            return float(layout.is_scene and bool(outlooks))
        rng, model = np.random.default_rng(0), layout.stand_in
        inside = visibility(model, self._within(128, 10, rng))[: len(layout.points)]
        outside = visibility(model, self._around(192, 6, rng))[: len(layout.points)]
        # A thin wall shows some Gaussians on one side and their neighbours on the other.
        near = KDTree(layout.points).query(layout.points, range(1, min(12, len(inside)) + 1))[1]
        from_within, from_outside = inside[near].max(1), outside[near].max(1)
        hidden = layout.is_deep() & (from_within > 5 * from_outside)
        contents = np.average(hidden, weights=layout.weights * inside + 1e-12)
        shell = np.average(
            from_outside > np.maximum(0.1, 2.5 * from_within), weights=layout.weights
        )
        width = np.median([np.median(outlook.depths) for outlook in outlooks[:10]]) / layout.radius
        many = MANY_PLACES * TRIED_PLACES
        is_wide = width > WIDE and len(outlooks) > many
        has_rooms = sum(outlook.enclosure > SEALED for outlook in outlooks) > many
        if contents > MANY_CONTENTS and shell < MOST_SHELL:
            return 1
        return 0.5 if is_wide or (has_rooms and contents > SOME_CONTENTS) else 0

    def _around(self, side: int, count: int, rng: np.random.Generator) -> list[Camera]:
        distance = 1.05 * self.layout.radius / math.sin(math.radians(FOV_DEGREES) / 2)
        centre = self.layout.centre
        places = centre + distance * self._directions(count, rng)
        return [self._camera(place, centre, side, FOV_DEGREES) for place in places]

    def _close(self, side: int, count: int, rng: np.random.Generator) -> list[Camera]:
        """Each part is seen from the side on which it lies."""
        if not count:
            return []
        targets, directions = self._parts(count, rng)[0], self._directions(count, rng)
        facing = (targets - self.layout.centre) @ directions.T
        directions = directions[linear_sum_assignment(facing, maximize=True)[1]]
        places = targets + CLOSE_DISTANCE * self.layout.radius * directions
        return [self._camera(p, t, side, FOV_DEGREES) for p, t in zip(places, targets, strict=True)]

    def _within(self, side: int, count: int, rng: np.random.Generator) -> list[Camera]:
        """Each part is seen from a place that has it in full view, and no place serves often."""
        if not count:
            return []
        places = np.array([place for place, _ in self._places])
        seen = np.array([outlook.seen[self.layout.subject] for _, outlook in self._places])
        luck, cameras = rng.uniform(0.6, 1, len(places)), []
        for target, members in zip(*self._parts(count, rng), strict=True):
            distances = np.linalg.norm(places - target, axis=1) / self.layout.radius
            best = (
                (seen[:, members].mean(axis=1) + 0.01) * distances.clip(max=0.9) * luck
            ).argmax()
            luck[best] *= 0.7
            cameras.append(self._camera(places[best], target, side, FOV_WITHIN_DEGREES))
        return cameras

    @cached_property
    def _places(self) -> list[tuple[Vector, Outlook]]:
        """Where a camera can stand among the Gaussians, the most enclosed first."""
        layout, rng = self.layout, np.random.default_rng(0)
        points = layout.points[layout.subject]
        tried = points[rng.integers(len(points), size=(TRIED_PLACES, 3))].mean(axis=1)
        if layout.is_scene:
            tried += rng.normal(0, layout.radius / 4, tried.shape)
        found = [(place, layout.outlook(place)) for place in tried]
        found = [pair for pair in found if pair[1].clearance > LEAST_CLEARANCE * layout.radius]
        found.sort(key=lambda pair: -pair[1].enclosure)
        found = [pair for pair in found if pair[1].enclosure >= 0.8 * found[0][1].enclosure]
        # From under the ground or inside a cupboard, little is seen.
        most = max((outlook.seen[layout.subject].sum() for _, outlook in found), default=0)
        return [pair for pair in found if pair[1].seen[layout.subject].sum() >= most / 2]

    def _parts(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A Gaussian in the middle of each of `count` clusters, and the cluster's members."""
        points, weights = (
            a[self.layout.subject] for a in (self.layout.points, self.layout.weights)
        )
        drawn = points[rng.choice(len(points), 2000 + count, p=weights / weights.sum(dtype=float))]
        middles = cluster_centres(drawn, count)
        distances = np.linalg.norm(points - middles[:, None], axis=2)
        members = distances <= np.maximum(distances.min(axis=0), distances.min(axis=1)[:, None])
        return points[distances.argmin(axis=1)], members

    def _directions(self, count: int, rng: np.random.Generator) -> Float[np.ndarray, "count 3"]:
        """A Fibonacci spiral over the sphere, from the top down."""
        heights = 1 - 2 * (np.arange(count) + rng.uniform(0.2, 0.5)) / max(count, 1)
        angles = np.pi * (3 - 5**0.5) * np.arange(count) + rng.uniform(0, 2 * np.pi)
        level = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 - heights**2)[:, None] ** 0.5
        return level @ [np.roll(self._up, 1), np.roll(self._up, 2)] + heights[:, None] * self._up

    def _camera(self, place: Vector, target: Vector, side: int, fov: float) -> Camera:
        distance = float(np.linalg.norm(target - place))
        upright = abs((target - place) @ self._up) < 0.999 * distance
        up = self._up if upright else np.roll(self._up, 1)
        return replace(Camera.looking_at(place, target, side, side, fov, up), near=distance / 20)
