"""Keep a fusion as a scorer: under the names of the scorers that compute its columns."""

from collections.abc import Mapping

from gsiqa import catalogue
from gsiqa.analysis.fusion.formula import Fusion
from gsiqa.analysis.scores.headers import scorer_name
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import one_named


def as_scorer(fusion: Fusion, use: Mapping[str, str]) -> tuple[Fusion, list[str]]:
    """`use` gives the scorer of a column whose name does not. With notes on those left unknown."""
    given = {one_named(column, fusion.metrics, "fused column"): use[column] for column in use}
    if not (terms := [term for term in fusion.terms if term.weight > 0]):
        raise GsiqaError(
            "Ridge gives every metric a weight of zero, so there is nothing to save. Check each "
            "metric's direction."
        )
    columns: dict[str, str] = {}
    for term in terms:
        name = given.get(term.metric) or scorer_name(term.metric) or term.metric
        if columns.setdefault(name, term.metric) != term.metric:
            raise GsiqaError(
                f"The columns {columns[name]} and {term.metric} would both be computed by {name}. "
                "Fuse one, or say which scorer computes each with --use COLUMN=SCORER."
            )
    renamed = [t.model_copy(update={"metric": n}) for t, n in zip(terms, columns, strict=True)]
    strange = [name for name in columns if name not in (*catalogue.METRICS, *given.values())]
    notes = [
        f"gsiqa score has no metric called {name}. To score with this fusion, save it again with "
        f"--use {name}=SCORER."
        for name in strange
    ]
    return fusion.model_copy(update={"terms": tuple(renamed)}), notes
