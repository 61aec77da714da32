"""A picture as a wall of Gaussians, and generated clutter to paint on one."""

import numpy as np
from jaxtyping import Float
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC

type Colours = Float[np.ndarray, "height width 3"]

LEAVES = 2500
SPACINGS = (9.0, 3.0, 1.1)
"""Of each layer's Gaussians, in the picture's pixels. Finer layers lie in front."""
MARGIN = 1.06
"""The wall is this much wider than the view, so that a moved camera still sees only wall."""


def clutter(width: int, height: int, rng: np.random.Generator) -> Colours:
    """Dead leaves: shapes whose sizes follow a power law have the statistics of photographs."""
    canvas = Image.new("RGB", (2 * width, 2 * height), "grey")
    draw, palette = ImageDraw.Draw(canvas), rng.normal(0, rng.uniform(0.03, 0.14), (6, 3))
    smallest = width * np.exp(rng.uniform(-5.5, -3))
    radii = (smallest / np.sqrt(rng.random(LEAVES) + 1e-4)).clip(max=width)
    for radius in radii[np.argsort(-radii * rng.lognormal(0, 1, LEAVES))]:
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 12)))
        outline = radius * np.stack([np.cos(angles), rng.uniform(0.1, 1) * np.sin(angles)], 1)
        corners = (outline @ (1, 1j)) * np.exp(2j * np.pi * rng.random())
        corners += 2 * complex(width * rng.random(), height * rng.random())
        colour = (rng.normal(0.45, 0.18) + palette[rng.integers(6)]).clip(0, 1)
        draw.polygon([(c.real, c.imag) for c in corners], tuple((255 * colour).astype(int)))
    picture = np.asarray(canvas.reduce(2), np.float32) / 255
    for blur in (0.6, 2, 8, 32):
        shade = gaussian_filter(rng.standard_normal((height, width), np.float32), blur)
        picture *= np.exp(rng.uniform(0, 0.15) * shade / shade.std())[..., None]
    return picture.clip(0, 1)


def wall(picture: Colours, camera: Camera, distance: float, rng: np.random.Generator) -> Gaussians:
    """As training would leave it: large Gaussians where the picture is smooth, small ones where
    it has detail, and long ones along its edges. The wall fills the camera's view."""
    height, width = picture.shape[:2]
    slope = MARGIN * max(camera.width / camera.fx / width, camera.height / camera.fy / height)
    relief = gaussian_filter(picture.mean(2), 12)
    layers, drawn = [], np.full_like(picture, np.inf)
    for layer, spacing in enumerate(SPACINGS):
        blurred = gaussian_filter(picture, (spacing / 3, spacing / 3, 0))
        grid = np.mgrid[0:height:spacing, 0:width:spacing].reshape(2, -1).T
        places = (grid + rng.uniform(-0.3, 0.3, grid.shape) * spacing).clip(0, (height, width))
        y, x = np.minimum(places.round().astype(int), (height - 1, width - 1)).T
        needed = abs(blurred - drawn).max(2)[y, x] > 0.012
        places, y, x, count = places[needed], y[needed], x[needed], int(needed.sum())
        drawn = gaussian_filter(blurred, (0.7 * spacing, 0.7 * spacing, 0))

        down, across = (gradient[y, x] for gradient in np.gradient(blurred.mean(2)))
        stretch = 1 + np.tanh(15 * spacing * np.hypot(down, across)) * rng.uniform(0, 1, count)
        turns = Rotation.from_rotvec(np.outer(np.arctan2(down, across), (0, 0, 1)))
        depths = distance * (1.3 - 0.3 * relief[y, x] - 0.01 * (layer + rng.random(count)))
        rays = np.c_[slope * (places[:, ::-1] + 0.5 - (width / 2, height / 2)), np.ones(count)]
        sizes = 0.62 * spacing * slope * depths * rng.lognormal(0, 0.12, count)
        harmonics = rng.normal(0, 0.015, (count, 4, 1)).repeat(3, axis=2)
        harmonics[:, 0] = (blurred[y, x] - 0.5) / DC
        layers.append(
            Gaussians(
                means=camera.position + (rays * depths[:, None]) @ camera.rotation.T,
                scales=sizes[:, None] * np.c_[1 / stretch, stretch, np.full(count, 0.3)],
                rotations=(Rotation.from_matrix(camera.rotation) * turns).as_quat(
                    scalar_first=True
                ),
                opacities=rng.uniform(0.75, 1, count) if layer else np.ones(count),
                harmonics=harmonics,
            )
        )
    return Gaussians.join(layers)
