"""The figures that the tools write of their own runs, under the names of the same variants."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gsiqa.errors import GsiqaError

FILE_NAMES = re.compile(r"results(-\d+)?\.json|output\.json|val_step\d+\.json")
"""Of gaussian-splatting and its forks, nerfbaselines, nerfstudio and gsplat."""
_OF_3DGS = frozendict(PSNR="psnr", SSIM="ssim_3dgs", LPIPS="lpips_3dgs")
_OF_OTHERS = frozendict(psnr="psnr", ssim="ssim_rgb", lpips="lpips_alex", lpips_vgg="lpips_vgg")
_LARGEST_BYTES = 2_000_000

type Record = dict[str, Any]
type RunNames = Callable[[list[Path]], Mapping[Path, Mapping[str, str]]]
"""The method, scene and data set of each run's folder."""


def read_tool_file(path: Path) -> list[Record] | None:
    """A record for each iteration, with its `run`. None for any other kind of file."""
    if path.suffix.lower() != ".json" or not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        return None
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise GsiqaError(f"Cannot read {path}: {error}.") from error
    if not isinstance(content, dict):
        return None
    run, step = path.absolute().parent, "".join(re.findall(r"\d+", path.stem)[-1:])
    if all(_has_number(figures, "PSNR") for figures in content.values()):
        return [_record(run, each, _OF_3DGS, iteration=name) for name, each in content.items()]
    if _has_number(content, "psnr") and "num_GS" in content:
        names = _OF_OTHERS | {"lpips": _lpips_of_gsplat(run.parent / "cfg.yml")}
        return [_record(run.parent, content, names, iteration=step)]
    if _has_number(content.get("metrics"), "psnr"):
        return [_record(run, content["metrics"], _OF_OTHERS, iteration=step)]
    if _has_number(content.get("results"), "psnr"):
        told = {"method": content.get("method_name"), "scene": content.get("experiment_name")}
        return [_record(run, content["results"], _OF_OTHERS, **told)]
    return None


def as_frame(records: Sequence[Record], run_names: RunNames) -> pd.DataFrame:
    names = run_names(list(dict.fromkeys(record["run"] for record in records)))
    frame = pd.DataFrame([{**names[record["run"]], **record} for record in records])
    return frame.drop(columns="run")


def _has_number(figures: object, name: str) -> bool:
    return isinstance(figures, dict) and isinstance(figures.get(name), int | float)


def _record(run: Path, figures: Record, names: Mapping[str, str], **told: str | None) -> Record:
    values = {ours: figures[theirs] for theirs, ours in names.items() if theirs in figures}
    return {"run": run, **values, **{name: text for name, text in told.items() if text}}


def _lpips_of_gsplat(config: Path) -> str:
    """Its VGG is fed as in the original script. The file is no plain YAML, so it is searched."""
    text = config.read_text(errors="replace") if config.is_file() else ""
    network = re.search(r"^lpips_net: *(\w+)", text, re.MULTILINE)
    return {"alex": "lpips_alex", "vgg": "lpips_3dgs"}.get(
        network[1] if network else "", "lpips_gsplat"
    )
