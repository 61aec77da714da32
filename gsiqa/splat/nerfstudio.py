"""A run of nerfstudio: how it moved the world, and which views it held out."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import yaml
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from gsiqa.errors import GsiqaError

TRANSFORM = "dataparser_transforms.json"
CONFIG = "config.yml"
NEAR = 0.01
"""Splatfacto's near plane, in a world that is shrunk to the unit cube."""

type _MatrixRow = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class NerfstudioSplit(BaseModel):
    eval_mode: Literal["fraction", "filename", "interval", "all"] = "fraction"
    train_split_fraction: float = Field(default=0.9, gt=0, le=1)
    eval_interval: int = Field(default=8, gt=0)

    def held_out(self, names: Sequence[str]) -> frozenset[str]:
        """Of names in nerfstudio's order."""
        match self.eval_mode:
            case "fraction":
                count = math.ceil(len(names) * self.train_split_fraction)
                trained = np.linspace(0, len(names) - 1, count, dtype=int)
                return frozenset(names) - {names[index] for index in trained}
            case "filename":
                return frozenset(name for name in names if "train" not in name.split("/")[-1])
            case "interval":
                return frozenset(names[:: self.eval_interval])
        return frozenset()


class NerfstudioRun(BaseModel):
    folder: Path
    transform: list[_MatrixRow] = Field(min_length=3, max_length=4)
    """From the data's first world, COLMAP's, to the splat's. The scale comes after it."""
    scale: FiniteFloat = Field(gt=0)
    split: NerfstudioSplit | None = None
    data: Path | None = None
    """As it was typed, in whatever folder training was started from."""
    colmap_path: Path | None = None
    background_color: str = "random"
    rasterize_mode: str = "classic"

    def cameras_path(self) -> Path:
        if self.data:
            for start in self.folder.resolve().parents:
                if (path := start / self.data / (self.colmap_path or "")).exists():
                    return path
        if (beside := self.folder / "transforms.json").is_file():
            return beside
        raise GsiqaError(
            f"The data of the run {self.folder} ({self.data or 'unknown'}) is not here. Give its "
            f"transforms.json as the cameras, and put the run's {TRANSFORM} beside the splat."
        )


def read_run(folder: Path) -> NerfstudioRun | None:
    """That of this very folder, if it is one."""
    if not (path := folder / TRANSFORM).is_file():
        return None
    try:
        fields = json.loads(path.read_bytes()) | {"folder": folder}
        NerfstudioRun.model_validate(fields)
        if (path := folder / CONFIG).is_file():
            fields |= _options(read_config(path))
        return NerfstudioRun.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise GsiqaError(f"Cannot read {path}: {first['loc'][0]}: {first['msg']}.") from None
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise GsiqaError(f"Cannot read {path}: it is not as nerfstudio writes it.") from error


def read_config(path: Path) -> dict[str, Any]:
    """With every value as text. This loader passes over the tags that name Python classes."""
    try:
        return dict(yaml.load(path.read_bytes(), yaml.BaseLoader))
    except (OSError, yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise GsiqaError(f"Cannot read {path}: it is no YAML file of options.") from error


def _options(config: dict[str, Any]) -> dict[str, Any]:
    pipeline = config.get("pipeline", {})
    manager, model = pipeline.get("datamanager", {}), pipeline.get("model", {})
    parser = manager.get("dataparser", {})
    # A path is written as the list of its parts.
    places = (each.get("data") for each in (config, manager, parser))
    data = next((Path(*parts) for parts in places if parts and isinstance(parts, list)), None)
    return {key: model[key] for key in ("background_color", "rasterize_mode") if key in model} | {
        "split": parser if parser.keys() & NerfstudioSplit.model_fields.keys() else None,
        "data": data,
        "colmap_path": Path(*parser["colmap_path"]) if "colmap_path" in parser else None,
    }
