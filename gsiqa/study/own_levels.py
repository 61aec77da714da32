"""Add the levels of gsiqa's own codec to a scene."""

from collections.abc import Mapping, Sequence
from functools import cache

from gsiqa.datasets.codec_levels import OWN_CODEC, TABLES, CodecLevel, Design, levels
from gsiqa.errors import GsiqaError
from gsiqa.io.suffixes import CODED_SUFFIX
from gsiqa.runtime.progress import progress
from gsiqa.splat import coded
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.study.folder import Scene
from gsiqa.study.rendering import draw


def own_levels(design: Design, chosen: Mapping[str, Sequence[float] | None]) -> list[CodecLevel]:
    """The design's levels, with the user's values for any parameter."""
    axes = {axis: dict(parameters) for axis, parameters in TABLES[design][OWN_CODEC].items()}
    for parameters in axes.values():
        for name, usual in parameters.items():
            parameters[name] = values = chosen.get(name) or usual
            # The subsets rest on the last level being the best.
            ordered = sorted(values, reverse=name == "prune")
            if len(values) != len(usual) or list(values) != ordered:
                raise GsiqaError(
                    f"--{name.replace('_', '-')} takes {len(usual)} values in the {design} design, "
                    f"from the worst level to the best, such as {' '.join(map(str, usual))}."
                )
    return list(levels(design, axes))


def add_own(scene: Scene, gaussians: Gaussians, wanted: list[CodecLevel], seed: int) -> None:
    missing = [level for level in wanted if not scene.has(OWN_CODEC, level)]
    codec = cache(lambda: Codec(gaussians, seed))
    for level in progress(missing, f"Compressing {scene.record.scene}", len(missing)):
        values, target = level.values, scene.target(OWN_CODEC, level.name)
        setting = Setting(values["prune"], int(values["shape_codes"]), int(values["color_codes"]))
        file = target.with_name(level.name + CODED_SUFFIX)
        coded.write(file, codec().encode(setting))
        # Drawn from the file, so that the pictures show exactly what its size pays for.
        draw(read_splat(file), scene.cameras, scene.record.background, target)
        scene.add(OWN_CODEC, level, file.stat().st_size)
