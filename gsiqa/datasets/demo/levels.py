"""The demo codec: four geometry levels by four colour levels, level 4 being the default."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gsiqa.runtime.seeds import generator_for
from gsiqa.splat import distort
from gsiqa.splat.gaussians import Gaussians

GEOMETRY = {1: (0.72, 2), 2: (0.55, 8), 3: (0.35, 32), 4: (0.05, 512)}
"""The share pruned, and the size of the scale and rotation codebooks."""
COLOUR = {1: 3, 2: 8, 3: 32, 4: 1024}
"""The size of the spherical-harmonics codebook."""
DEFAULT = 4


@dataclass(frozen=True)
class Compressed:
    geometry_level: int
    color_level: int
    gaussians: Gaussians
    size_mb: float


def compress_all_levels(scene: Gaussians, name: str, seed: int) -> Iterator[Compressed]:
    rng = generator_for("codec", name, seed)
    colours = {level: distort.quantise_colours(scene, size, rng) for level, size in COLOUR.items()}
    for geometry_level, (prune, codebook) in GEOMETRY.items():
        kept = distort.survivors(distort.significance(scene), prune)
        shaped = distort.quantise_shapes(scene.take(kept), codebook, rng)
        for color_level, coloured in colours.items():
            model = replace(shaped, harmonics=coloured.harmonics[kept])
            size = distort.stored_megabytes(model, codebook, COLOUR[color_level])
            yield Compressed(geometry_level, color_level, model, size)
