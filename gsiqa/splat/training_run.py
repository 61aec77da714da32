"""What the files around a splat say of its training: those of 3DGS, nerfstudio or gsplat."""

from dataclasses import dataclass
from pathlib import Path

from gsiqa.splat import nerfstudio
from gsiqa.splat.cfg_args import LEVELS, CfgArgs, read_cfg_args
from gsiqa.splat.gaussians import DILATION
from gsiqa.splat.nerfstudio import NerfstudioRun

SMALLEST_FILTER = 0.01


@dataclass(frozen=True)
class TrainingRun:
    background: str | None = None
    antialiasing: float | None = None
    cfg_args: CfgArgs | None = None
    nerfstudio: NerfstudioRun | None = None
    normalised_by: Path | None = None
    """gsplat's options, where they say that it moved the world. It does not record how."""

    def __bool__(self) -> bool:
        return self != TrainingRun()


def run_of(splat: Path) -> TrainingRun:
    """The nearest run above the file, or one that says nothing."""
    return next(filter(None, map(run_in, splat.resolve().parents[:LEVELS])), TrainingRun())


def run_in(folder: Path) -> TrainingRun:
    if options := read_cfg_args(folder):
        variance = DILATION if options.antialiasing else None
        if options.kernel_size is not None:
            variance = max(options.kernel_size, SMALLEST_FILTER)
        return TrainingRun(options.background, variance, cfg_args=options)
    if run := nerfstudio.read_run(folder):
        background = run.background_color if run.background_color in ("white", "black") else None
        variance = DILATION if run.rasterize_mode == "antialiased" else None
        return TrainingRun(background, variance, nerfstudio=run)
    if (path := folder / "cfg.yml").is_file() and b"normalize_world_space" in path.read_bytes():
        config = nerfstudio.read_config(path)
        variance = DILATION if config.get("antialiased") == "true" else None
        moved = config.get("normalize_world_space") == "true"
        return TrainingRun(None, variance, normalised_by=path if moved else None)
    return TrainingRun()
