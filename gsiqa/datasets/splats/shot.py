"""One view of a scene: a random camera, size and background."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from gsiqa.datasets.splats.backdrop import MARGIN, clutter, wall
from gsiqa.io.colours import Colour
from gsiqa.media.base import Frame
from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.orbit import around_gaussians
from gsiqa.splat.render import render, to_bytes

SHAPES = (1, 4 / 3, 3 / 2, 16 / 9, 3 / 4)
CLUTTERED = 0.5
"""The share of a splat's views that have clutter behind it."""
PHOTOGRAPHED = 0.5
"""The share of a picture's views whose reference is the picture itself, and not its wall."""
WALL_PIXELS = 560

type Size = tuple[int, int]


@dataclass(frozen=True)
class Shot:
    gaussians: Gaussians
    camera: Camera
    background: Colour
    distance: float
    """From the camera to what it looks at."""
    after: tuple[Callable[[Frame], Frame], ...] = ()
    """What happens to the picture once it is drawn."""
    drawn: Frame | None = None
    """The picture before that, if it is at hand."""

    def showing(self, gaussians: Gaussians, camera: Camera | None = None) -> Shot:
        return replace(self, gaussians=gaussians, camera=camera or self.camera, drawn=None)

    def picture(self) -> Frame:
        if (frame := self.drawn) is None:
            frame = to_bytes(render(self.gaussians, self.camera, self.background))
        for change in self.after:
            frame = change(frame)
        return frame


def shot_of(scene: Gaussians | Frame, sides: Size, rng: np.random.Generator) -> Shot:
    """`sides` bound the root of the picture's area. A picture becomes a wall of Gaussians."""
    side, shape = np.exp(rng.uniform(*np.log(sides))), rng.choice(SHAPES)
    size = round(side * shape**0.5), round(side / shape**0.5)
    scale = min(1, WALL_PIXELS / side)
    wall_size = round(size[0] * scale), round(size[1] * scale)
    background = [(0, 0, 0), (1, 1, 1), tuple(rng.uniform(0.1, 0.9) + rng.uniform(-0.1, 0.1, 3))]
    plain: Colour = background[rng.integers(3)]
    if not isinstance(scene, Gaussians):
        camera = Camera.looking_at((0, -3, 0), (0, 0, 0), *size, fov_degrees=50)
        small, photograph = _cropped(scene, wall_size, size, rng)
        drawn = photograph if rng.random() < PHOTOGRAPHED else None
        return Shot(wall(small / np.float32(255), camera, 3, rng), camera, plain, 3, drawn=drawn)

    whole = around_gaussians(scene, *size)
    orbit = replace(
        whole,
        elevation_degrees=rng.uniform(0, 45),
        fov_degrees=whole.fov_degrees * rng.uniform(0.35, 1),
    )
    camera = orbit.cameras(360)[rng.integers(360)]
    if rng.random() < CLUTTERED:
        behind = wall(clutter(*wall_size, rng), camera, 1.3 * orbit.distance, rng)
        scene = Gaussians.join([scene, behind])
    return Shot(scene, camera, plain, orbit.distance)


def _cropped(
    picture: Frame, wall_size: Size, size: Size, rng: np.random.Generator
) -> tuple[Frame, Frame]:
    """A part to paint on the wall, and as much of it as the camera sees."""
    whole = np.array(picture.shape[1::-1])
    half = np.array(size) * min(whole / size) * rng.uniform(0.35, 0.499)
    middle = half + rng.random(2) * (whole - 2 * half)
    image = Image.fromarray(picture[:, :: rng.choice([-1, 1])])

    def part(size: Size, reach: np.ndarray) -> Frame:
        return np.asarray(image.resize(size, box=(*(middle - reach), *(middle + reach))))

    return part(wall_size, half), part(size, half / MARGIN)
