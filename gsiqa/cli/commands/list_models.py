"""`gsiqa list`."""

from pathlib import Path

import pandas as pd

from gsiqa import registry
from gsiqa.catalogue import METRICS, ROUTES, Entry
from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text
from gsiqa.runs.config import compose_recipe, model_names

COLUMNS = ["name", "kind", "reference", "direction", "weights", "definition"]


def run(out: Path | None) -> None:
    scorers = [*(_metric(*each) for each in METRICS.items()), *map(_route, ROUTES)]
    models = list(map(_model, model_names()))
    print(as_text(pd.DataFrame(scorers, columns=COLUMNS).drop(columns="kind")), end="\n\n")
    print(as_text(pd.DataFrame(models, columns=COLUMNS).drop(columns="definition")))
    if out:
        write_table(out, pd.DataFrame([*models, *scorers], columns=COLUMNS))


def _metric(name: str, entry: Entry) -> list[str]:
    reference = "yes" if entry.needs_reference else "no"
    direction = "higher" if entry.higher_is_better else "lower"
    return [name, "image or video", reference, direction, entry.weights, entry.definition]


def _route(route: str) -> list[str]:
    reference, direction = ("varies", "varies") if route == "pyiqa" else ("no", "higher")
    return [f"{route}:NAME", "image or video", reference, direction, "NAME's", ROUTES[route]]


def _model(name: str) -> list[str]:
    recipe = compose_recipe(name)
    starts = [value for key, value in recipe["network"].items() if key.endswith("backbone")]
    start = f"; starts from {' and '.join(dict.fromkeys(starts))}" * any(starts)
    kind = registry.samplers.get(recipe["sampler"]["name"]).kind
    reference = "optional" if "reference" in recipe["sampler"] else "no"
    return [name, kind, reference, "as its labels", f"train{start}", "a model to train"]
