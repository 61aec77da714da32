"""Ten procedural scenes, and the cameras that look at them."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gsiqa.datasets.demo import surfaces
from gsiqa.datasets.demo.surfaces import SPACING, Points, Surface, ball, block, cone, hoop, vase
from gsiqa.runtime.seeds import generator_for
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians

RADIUS = 2.3
PATTERNS = ("tiles", "stripes", "marble", "spots")


@dataclass(frozen=True)
class Theme:
    floor: str
    hue: float
    relief: float
    shapes: tuple[Callable[[float], Surface], ...]
    objects: int


THEMES = {
    "arcade": Theme("tiles", 0.08, 0.0, (hoop, vase), 7),
    "dunes": Theme("stripes", 0.12, 0.35, (cone, ball), 5),
    "forest": Theme("spots", 0.30, 0.2, (cone,), 10),
    "gallery": Theme("marble", 0.60, 0.0, (vase, block, hoop), 6),
    "harbour": Theme("stripes", 0.55, 0.08, (block, ball), 7),
    "market": Theme("tiles", 0.98, 0.0, (block, vase, ball), 9),
    "orchard": Theme("marble", 0.24, 0.15, (ball,), 9),
    "quarry": Theme("spots", 0.05, 0.3, (block,), 8),
    "reef": Theme("marble", 0.47, 0.3, (hoop, cone, ball), 8),
    "workshop": Theme("stripes", 0.78, 0.0, (hoop, block, cone), 7),
}


def build_scene(name: str, seed: int) -> Gaussians:
    theme, rng = THEMES[name], generator_for("scene", name, seed)
    floor = surfaces.ground(RADIUS, theme.relief, rng)
    wall_paint = _paint(rng.choice(PATTERNS), theme.hue + 0.4, rng)
    parts = [
        surfaces.cover(floor, _paint(theme.floor, theme.hue, rng), rng, SPACING),
        surfaces.cover(surfaces.wall(RADIUS, 1.3), wall_paint, rng, 1.3 * SPACING),
    ]
    for index in range(theme.objects):
        shape = theme.shapes[index % len(theme.shapes)](rng.uniform(0.17, 0.3))
        paint = _paint(rng.choice(PATTERNS), rng.random(), rng)
        # A sunflower spiral keeps the objects apart.
        distance = 1.35 * np.sqrt((index + 0.2) / theme.objects) / RADIUS
        place = floor(np.array([distance]), np.array([0.382 * index]))
        part = surfaces.cover(shape, paint, rng, 0.85 * SPACING)
        parts.append(replace(part, means=part.means + place))
    return Gaussians.join(parts)


def orbit_camera(turn: float, width: int, height: int) -> Camera:
    """The camera at a share of one circuit around the scene."""
    angle = 2 * np.pi * turn
    position = (2.1 * np.cos(angle), 2.1 * np.sin(angle), 2.2)
    return Camera.looking_at(position, (0, 0, 0), width, height, fov_degrees=58)


def _paint(pattern: str, hue: float, rng: np.random.Generator) -> Callable[[Points], Points]:
    """A solid texture: two colours in a pattern, with slow tints and fine grain."""
    light = np.array(colorsys.hsv_to_rgb(hue % 1, rng.uniform(0.3, 0.6), rng.uniform(0.75, 0.95)))
    other_hue = (hue + rng.uniform(0.1, 0.3)) % 1
    dark = np.array(colorsys.hsv_to_rgb(other_hue, rng.uniform(0.5, 0.8), rng.uniform(0.35, 0.55)))
    frequency = rng.uniform(12, 20)

    def noise(points: Points, scale: float) -> np.ndarray:
        waves = rng.normal(0, scale, (3, 12))
        return np.sin(points @ waves + rng.uniform(0, 2 * np.pi, 12)).sum(axis=1) / np.sqrt(6)

    def paint(points: Points) -> Points:
        phase = frequency * points
        if pattern == "tiles":
            field = 8 * np.sin(phase[:, 0]) * np.sin(phase[:, 1]) * np.cos(0.7 * phase[:, 2])
        elif pattern == "stripes":
            field = 3 * np.sin(phase @ (1, 0.4, 1) + 0.6 * noise(points, 2))
        elif pattern == "marble":
            field = 2 * np.sin(0.5 * phase.sum(axis=1) + 2 * noise(points, 4))
        else:
            field = 3 * noise(points, 0.8 * frequency)
        mix = (0.5 + 0.5 * np.tanh(field))[:, None]
        tint = 0.06 * np.stack([noise(points, 3) for _ in range(3)], axis=1)
        grain = 0.05 * noise(points, 40)[:, None]
        return (mix * light + (1 - mix) * dark + tint + grain).clip(0.02, 1)

    return paint
