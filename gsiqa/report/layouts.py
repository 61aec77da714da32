"""`metrics.csv` laid out for readers, and as the papers lay out their Table 4 and Table VIII."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from gsiqa import catalogue
from gsiqa.analysis.stats.agreement import FIT_FAILED, NO_INTERVAL
from gsiqa.io.tables.typeset import UNDEFINED, Table, number
from gsiqa.report.published import FIGURES, PrintedRow, PrintedTable

MARKS = "The best is bold, the second best underlined."
_HEADERS = [figure.upper() for figure in FIGURES]
_NONE = (math.nan,) * len(FIGURES)


def overview(title: str, metrics: pd.DataFrame, printed: PrintedTable | None = None) -> Table:
    """A row for each scorer, and SRCC, PLCC and KRCC under each subset.

    Printed figures stand in a row below ours (Table 4), or beside them if the paper has no
    subsets (Table VIII).
    """
    scorers, subsets = _in_order(metrics, printed), list(dict.fromkeys(metrics["subset"]))
    ours = metrics.set_index(["scorer", "subset"])[list(FIGURES)]
    beside = printed is not None and len(printed.subsets) == 1
    subsets, rows, shaded = subsets[:1] if beside else subsets, [], []
    for scorer in scorers:
        rows.append([scorer, *(value for subset in subsets for value in ours.loc[scorer, subset])])
        theirs = printed.row(scorer) if printed else None
        if beside:
            rows[-1] += _values(theirs, subsets)
        elif theirs:
            shaded.append(len(rows))
            rows.append([f"printed: {theirs.title}", *_values(theirs, subsets)])
    frame = pd.DataFrame(rows, columns=_columns(["ours", "printed"] if beside else subsets))
    others = [name for name in frame if beside and name[0] == "printed"]
    ranked = dict.fromkeys(frame.columns[1:], True)
    caption = MARKS if len(scorers) > 1 else ""
    if printed:
        notes = _notes(printed, filter(None, map(printed.row, scorers)))
        caption = f"{caption} Shaded: {printed.source}. {printed.caveat} {notes}".strip()
        if beside:
            frame.insert(1, ("", "Reference"), [_reference(name, printed) for name in scorers])
    return Table(title, frame, caption, ranked=ranked, shaded=[*shaded, *others])


def breakdown(column: str, metrics: pd.DataFrame) -> Table:
    """SRCC for each value of a column, from the rows whose subset is `column=value`."""
    values = metrics["subset"].str.removeprefix(f"{column}=")
    wide = metrics.assign(subset=values).pivot(index="scorer", columns="subset", values="srcc")
    wide = wide.loc[metrics["scorer"].unique(), values.unique()]
    frame = wide.reset_index(names="Scorer", allow_duplicates=True)
    caption = MARKS if len(frame) > 1 else ""
    return Table(f"SRCC by {column}", frame, caption, ranked=dict.fromkeys(wide, True))


def not_run(printed: PrintedTable, scorers: Sequence[str]) -> list[Table]:
    """The paper's rows for which we have no scorer, if there are any."""
    ran = list(map(printed.row, scorers))
    rest = [row for row in printed.rows.values() if row not in ran]
    rows = [[row.title, *_values(row, printed.subsets)] for row in rest]
    frame = pd.DataFrame(rows, columns=_columns(printed.subsets))
    caption = f"As printed in {printed.source}; not run here. {_notes(printed, rest)}"
    return [Table("The paper's other rows", frame, caption, shaded=frame.index)] if rest else []


def details(title: str, metrics: pd.DataFrame) -> Table:
    """Every figure, a row for each scorer and subset."""

    names = {"scorer": "Scorer", "subset": "Subset", "n": "Rows", "missing": "Missing"}
    names |= {"scenes": "Scenes", "srcc": "SRCC", "interval": "SRCC, 95% interval"}
    names |= {"srcc_within_scene": "SRCC within scenes", "plcc": "PLCC", "krcc": "KRCC"}
    names |= {"plcc_fitted": "PLCC fitted", "rmse": "RMSE fitted", "failed": "Fit"}
    failed = metrics["note"].str.contains(FIT_FAILED).map({True: "failed", False: ""})
    frame = metrics.assign(interval=metrics.apply(srcc_interval, axis=1), failed=failed)
    shown = [name for name in names if name not in ("missing", "failed") or frame[name].any()]
    caption = (
        "Intervals come from leaving out each scene in turn. Fitted figures follow a monotonic "
        "logistic map. A dash is undefined: too few rows, or constant values."
    )
    return Table(title, frame[shown].rename(columns=names), caption)


def srcc_interval(row: pd.Series) -> str:
    if pd.isna(row["srcc_low"]):
        return "too few scenes" if NO_INTERVAL in row["note"] else UNDEFINED
    return f"{number(row['srcc_low'], 3)} to {number(row['srcc_high'], 3)}"


def _in_order(metrics: pd.DataFrame, printed: PrintedTable | None) -> list[str]:
    """The paper's order on its data, and otherwise the order given."""
    scorers = list(dict.fromkeys(metrics["scorer"]))
    if printed is None:
        return scorers
    order = [*printed.rows.values(), None]
    return sorted(scorers, key=lambda name: order.index(printed.row(name)))


def _reference(scorer: str, printed: PrintedTable) -> str:
    row = printed.row(scorer)
    entry = catalogue.METRICS.get(row.scorer if row else scorer)
    return "yes" if entry and entry.needs_reference else "no" if entry or row else UNDEFINED


def _columns(groups: Sequence[str]) -> pd.MultiIndex:
    figures = [(group, header) for group in groups for header in _HEADERS]
    return pd.MultiIndex.from_tuples([("", "Scorer"), *figures])


def _values(row: PrintedRow | None, subsets: Sequence[str]) -> list[float]:
    triples = row.triples if row else {}
    return [value for subset in subsets for value in triples.get(subset, _NONE)]


def _notes(printed: PrintedTable, rows: Iterable[PrintedRow]) -> str:
    notes = (printed.row_notes.get(row.scorer) for row in rows)
    return " ".join(dict.fromkeys(filter(None, notes)))
