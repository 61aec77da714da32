"""Everything that can score or be trained, found without importing torch."""

from functools import cache

import pandas as pd
import yaml

from gsiqa.catalogue import METRICS, ROUTES, Entry
from gsiqa.runs.config import Config, conf_dir, model_names

COLUMNS = ["name", "kind", "reference", "direction", "weights", "definition"]
IMAGE_SAMPLERS = ("crops", "crop_sets", "multiscale", "whole_frames")


def scorer_table() -> pd.DataFrame:
    rows = [*(_metric(*each) for each in METRICS.items()), *map(_route, ROUTES)]
    return pd.DataFrame(rows, columns=COLUMNS)


def model_table() -> pd.DataFrame:
    return pd.DataFrame(map(_model, model_names()), columns=COLUMNS)


def _metric(name: str, entry: Entry) -> list[str]:
    reference = "yes" if entry.needs_reference else "no"
    direction = "higher" if entry.higher_is_better else "lower"
    return [name, "image or video", reference, direction, entry.weights, entry.definition]


def _route(route: str) -> list[str]:
    reference, direction = ("varies", "varies") if route == "pyiqa" else ("no", "higher")
    return [f"{route}:NAME", "image or video", reference, direction, "NAME's", ROUTES[route]]


def _model(name: str) -> list[str]:
    network, sampler = section(name, "network"), section(name, "sampler")
    starts = [value for key, value in network.items() if key.endswith("backbone")]
    start = f"; starts from {' and '.join(dict.fromkeys(starts))}" * any(starts)
    kind = "image" if sampler["name"] in IMAGE_SAMPLERS else "video"
    reference = "optional" if "reference" in sampler else "no"
    return [name, kind, reference, "as its labels", f"train{start}", "a model to train"]


def section(model: str, key: str) -> Config:
    """A part of a model's file, over that of the model it extends. Hydra would take seconds."""
    values = _read(model)
    extended = [section(base, key) for base in values.get("defaults", ()) if base in model_names()]
    return {k: v for part in (*extended, values.get(key, {})) for k, v in part.items()}


@cache
def _read(model: str) -> Config:
    return yaml.safe_load((conf_dir() / "model" / f"{model}.yaml").read_text())
