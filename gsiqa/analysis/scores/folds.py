"""The one way to pool folds."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from gsiqa.analysis.scores.identity import contradicts
from gsiqa.analysis.scores.table import LABEL, ScoreTable
from gsiqa.errors import GsiqaError


def pool_folds(folds: Sequence[ScoreTable]) -> ScoreTable:
    """Each row with its scores from the fold that held it out. Rows go by their index.

    One that several folds tested, as under several seeds, gets their mean, and `tests` counts them.
    """
    first = folds[0]
    for fold in folds:
        if (fold.higher_is_better, fold.labels_rise) != (first.higher_is_better, first.labels_rise):
            raise GsiqaError(
                f"{first.name} and {fold.name} differ in their scorers or in the direction of "
                "their labels, so they are not folds of one test."
            )
    rows = pd.concat(fold.rows for fold in folds)
    by_row = rows.groupby(level=0, sort=False)
    for label in {LABEL, *(column.label for column in first.columns.values())}:
        if (differs := contradicts(rows[label], by_row[label].transform("first"))).any():
            holders = [fold.name for fold in folds if differs.idxmax() in fold.rows.index]
            raise GsiqaError(
                f"{differs.idxmax()} has different labels in {' and '.join(holders)}, so they are "
                "not folds of one test."
            )
    scores = pd.concat(fold.scores for fold in folds).groupby(level=0, sort=False).mean()
    pooled = replace(first, rows=by_row.first().assign(tests=by_row.size()), scores=scores)
    return pooled.noting(*(note for fold in folds for note in fold.notes))
