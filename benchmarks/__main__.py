"""Run the benchmarks that are named, or all of them."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks import models, plumbing
from gsiqa.cli.config import model_names
from gsiqa.tables.write import as_text

HEADLINE = ["hyperiqa", "maniqa", "fastvqa", "dover"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"plumbing, or of {', '.join(model_names())}")
    parser.add_argument("--precision", default="auto", help="32-true gives the float32 figures")
    options = parser.parse_args()
    names = options.names or ["plumbing", *HEADLINE]
    if "plumbing" in names:
        print(as_text(pd.DataFrame(plumbing.measure())), end="\n\n", flush=True)
    rows = []
    for name in (name for name in names if name != "plumbing"):
        for task in (models.score, models.train):
            # A process for each, so that its peak memory is its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                rows.append(pool.submit(task, name, options.precision).result())
    if rows:
        print(as_text(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
