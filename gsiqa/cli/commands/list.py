"""`gsiqa list`."""

lazy import pandas as pd

from gsiqa.cli.options import Out
lazy from gsiqa.io.tables.markup import write_table
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.runs.listing import model_table, scorer_table


def run(*, out: Out = ()) -> None:
    """Show every model and scorer."""
    scorers, models = scorer_table(), model_table()
    print(as_text(scorers.drop(columns="kind")), end="\n\n")
    print(as_text(models.drop(columns="definition")))
    for path in out:
        write_table(path, pd.concat([models, scorers], ignore_index=True))
