"""`gsiqa list`."""

from pathlib import Path

import pandas as pd

from gsiqa import registry
from gsiqa.cli.config import compose_recipe, model_names
from gsiqa.tables.write import as_text, write_csv


def run(out: Path | None) -> None:
    table = pd.DataFrame(map(_row, model_names()))
    print(as_text(table))
    if out:
        write_csv(out, table)


def _row(name: str) -> dict[str, str]:
    recipe = compose_recipe(name)
    starts = [value for key, value in recipe["network"].items() if key.endswith("backbone")]
    return {
        "name": name,
        "kind": registry.samplers.get(recipe["sampler"]["name"]).kind,
        "reference": "no",
        "direction": "as its labels",
        "weights": f"train or import; starts from {' and '.join(dict.fromkeys(starts))}",
    }
