"""The rows and columns that a paper reports: one variant of each metric, on final test views."""

from dataclasses import replace

import pandas as pd

from gsiqa.analysis.codecs.models import at_last_iteration
from gsiqa.analysis.methods import variants
from gsiqa.analysis.methods.scene_means import RUN
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.sizes import size_factor
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.typeset import abridged


def final_rows(table: ScoreTable, reading: ScoreReading) -> ScoreTable:
    """Views and iterations that the user chose with --only are left as they are."""
    table, chosen = (
        _comparable(table, reading),
        {table.headers[name] for name in dict(reading.only)},
    )
    if table.headers.get("view") not in chosen:
        table = _test_views(table)
    if table.headers.get("iteration") in chosen:
        _require_one_iteration(table.rows)
        return table
    return _noting_early_ends(at_last_iteration(table))


def _comparable(table: ScoreTable, reading: ScoreReading) -> ScoreTable:
    rows = table.rows
    for role in ("method", "scene"):
        if (blank := rows[role] == "").any() and (role == "method" or not blank.all()):
            raise GsiqaError(listing(f"Rows with no {role}", list(rows.index[blank])))
    models = rows[rows["scene"] == ""].groupby(["method", "level", "iteration"])["size"].nunique()
    if (models > 1).any():
        raise GsiqaError(
            f"{table.name} has several models of {models.idxmax()[0]}, and no column that tells "
            "their scenes. Name it with --column scene=HEADER."
        )
    table = variants.with_bare_names_settled(table if reading.scorers else table.scoring_labels())
    if not reading.scorers:
        variants.require_one_variant(table)
    if not table.scores.notna().any(axis=None):
        raise GsiqaError(f"{table.name} has no scores. Name their columns with --scorer.")
    if factor := size_factor(table.headers.get("size", ""), "size_mb"):
        rows = rows.assign(size=factor * rows["size"])
        table = replace(table, rows=rows, headers={**table.headers, "size": "size_mb"})
    return table


def _test_views(table: ScoreTable) -> ScoreTable:
    trained_on = table.rows["view"] == "train"
    if not trained_on.any():
        return table
    if trained_on.all():
        return table.noting("These are training views, which flatter every method.")
    # A run that has nothing else stays, without scores, so that it shows as lacking.
    alone = trained_on.groupby([table.rows[name] for name in RUN]).transform("all")
    table = replace(table, scores=table.scores.mask(alone, axis=0)).where(alone | ~trained_on)
    return table.noting("Training views are left out. --only view=train takes them.")


def _require_one_iteration(rows: pd.DataFrame) -> None:
    saved = rows.drop_duplicates([*RUN, "iteration"])
    if len(again := saved[saved.duplicated(RUN)]):
        raise GsiqaError(
            f"{again['method'].iloc[0]} has several of the chosen iterations in "
            f"{again['scene'].iloc[0]}, and they cannot be averaged. Choose one."
        )


def _noting_early_ends(table: ScoreTable) -> ScoreTable:
    runs = table.rows.drop_duplicates([*RUN, "iteration"])
    steps = pd.to_numeric(runs["iteration"], errors="coerce")
    early = runs[steps < steps.groupby(runs["method"]).transform("max")]
    ends = early["method"] + " in " + early["scene"] + " (" + early["iteration"] + ")"
    note = f"Ends at an earlier iteration than the method's other runs: {abridged(ends)}."
    return table.noting(note) if len(early) else table
