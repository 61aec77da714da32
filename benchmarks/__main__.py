"""Run the benchmarks that are named, or all of them."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks import analysis, commands, metrics, models, plumbing, study
from gsiqa.io.tables.write import as_text
from gsiqa.runs.config import model_names
from gsiqa.runtime.hardware import default_device

HEADLINE = ["hyperiqa", "maniqa", "fastvqa", "dover"]
TABLES = {
    module.__name__.rpartition(".")[2]: module.measure
    for module in (plumbing, metrics, analysis, study, commands)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join([*TABLES, *model_names()])}")
    parser.add_argument("--precision", default="auto", help="32-true gives the float32 figures")
    options = parser.parse_args()
    # The other tables take most of an hour, and little of their work is for a GPU.
    on_gpu = default_device().type == "cuda"
    names = options.names or [*(["metrics"] if on_gpu else TABLES), *HEADLINE]
    for name in (name for name in names if name in TABLES):
        print(as_text(pd.DataFrame(TABLES[name]())), end="\n\n", flush=True)
    rows = []
    for name in (name for name in names if name not in TABLES):
        # A process for each, so that its peak memory is its own.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows += pool.submit(models.measure, name, options.precision).result()
    if rows:
        print(as_text(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
