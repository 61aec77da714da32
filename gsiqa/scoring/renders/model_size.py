"""The size of the model that a set of renders was drawn from."""

from pathlib import Path

from gsiqa.io.suffixes import SPLAT_SUFFIXES
from gsiqa.scoring.renders.sets import RenderSet

_MODELS = (
    "point_cloud/iteration_{}/*",  # gaussian-splatting and its forks
    "checkpoint-{0}/point_cloud/iteration_{0}/*",  # nerfbaselines
    "ply/point_cloud_{}.ply",  # gsplat
    "ckpts/ckpt_{}_rank*.pt",
    "splat_{}.ply",  # LichtFeld Studio
)
_WEIGHTS = (".pt", ".pth")
_CODED = (".npz", ".zip", ".bin", ".b")


def model_megabytes(renders: RenderSet) -> float | None:
    """None where the files do not tell."""
    run, iteration = renders.run, renders.iteration
    if run is None or iteration is None:
        return None
    if renders.variant == "compress":
        # gsplat writes over it at each evaluation.
        steps = (file.name.split("_")[1][4:] for file in run.glob("renders/compress_step*"))
        is_last = all(int(step) <= iteration for step in steps if step.isdecimal())
        return _megabytes(list(run.glob("compression/**/*"))) if is_last else None
    found = (list(run.glob(pattern.format(iteration))) for pattern in _MODELS)
    files = [file for file in next(filter(None, found), []) if file.is_file()]
    splats = [file for file in files if file.suffix in SPLAT_SUFFIXES and file.suffix != ".pt"]
    coded = [file for file in files if file.suffix in _CODED]
    # Codecs keep a decoded PLY beside their bitstream, and each counts its size in its own way.
    if (splats and coded) or (run / "bitstreams").is_dir():
        return None
    own = [file for file in splats if file.name == "point_cloud.ply"] or splats
    networks = [file for file in files if file.suffix in _WEIGHTS]
    return _megabytes([*own, *coded, *networks]) if len(own) < 2 else None


def _megabytes(files: list[Path]) -> float | None:
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6 or None
