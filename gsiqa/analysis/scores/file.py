"""One file or DataFrame of scores, with only the columns that it has."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gsiqa import catalogue
from gsiqa.analysis.scores.directions import DIRECTIONS, known_direction, stated_directions
from gsiqa.analysis.scores.headers import NUMBERS, ROLES, further_labels, is_descriptive
from gsiqa.analysis.scores.of_runs import flags_of_run, is_run_on_dmos
from gsiqa.analysis.scores.options import ScoreReading
from gsiqa.analysis.scores.sizes import SIZE_HEADERS, size_factor
from gsiqa.analysis.scores.table import LABEL, ScoreColumn, ScoreTable
from gsiqa.analysis.scores.tidy import iterations, numbers, widened, without_asides
from gsiqa.datasets.columns import with_one_label
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.names import all_named, simplified
from gsiqa.io.tables.numbers import holds_numbers, parse_numbers
from gsiqa.io.tables.read import TextTable, read_table
from gsiqa.io.tables.roles import Roles

MAX_SCORERS = 200


def read_file(source: Path | pd.DataFrame, name: str, reading: ScoreReading) -> ScoreTable:
    named = [*reading.scorers, *reading.also]
    known = Roles(ROLES, reading.columns, "--column ").known_headers()
    table = read_table(
        source, [*known, *catalogue.METRICS, "lpips", *named], reading.sheet, "--sheet "
    )
    table = replace(table, path=Path(name))
    table.require_rows()

    chosen = {role: each for role, each in reading.columns.items() if all_named(each, table.cells)}
    headers = with_one_label(Roles(ROLES, chosen, "--column ").match(table), chosen)
    if dmos := headers.pop("dmos", None):
        headers["mos"] = dmos
    table, notes = without_asides(table, headers)
    table = widened(table, headers)
    cells = table.cells

    others = [each for each in (*reading.by, *dict(reading.only)) if each not in ROLES]
    kept = headers | {each: header for each in others for header in all_named(each, cells)}
    flags = flags_of_run(source)
    further = further_labels(list(cells), flags)
    further.pop(headers.get("mos", ""), None)
    labels = [label for label in further if label in cells and "method" not in reading.needs]
    needed = {"mos", *chosen, *["size"] * ("method" in reading.needs)}
    rows = _rows(table, kept, needed)
    rows = rows.assign(**{label: numbers(table, label) for label in labels})

    scorers = _scorers(table, reading, taken={*kept.values(), *labels})
    scores = pd.DataFrame({each: numbers(table, each) for each in scorers}, index=cells.index)

    run_on_dmos = is_run_on_dmos(rows, name)
    labels_rise = reading.declared(headers["mos"]) if "mos" in headers else None
    if labels_rise is None and dmos:
        notes.append(f"DMOS is read as lower is better; --higher-is-better {dmos} turns it.")
    stated = stated_directions(rows[DIRECTIONS].unique() if DIRECTIONS in rows else (), name)
    targets = {scorer: label for label, owners in further.items() for scorer in owners}
    columns = {}
    for scorer in scores:
        rises = stated.get(scorer, known_direction(scorer, learned_rise=not run_on_dmos))
        own = flags.get(scorer, ())
        columns[scorer] = ScoreColumn(
            rises is not False, targets.get(scorer, LABEL), own, rises is None
        )
        notes += [f"The test of {scorer} in {name} {flag}, which flatters it." for flag in own]

    places = pd.Index([f"{name}, row {row}" for row in cells.index])
    return ScoreTable(
        name,
        rows.set_axis(places),
        scores.set_axis(places),
        columns,
        not (dmos or run_on_dmos) if labels_rise is None else labels_rise,
        tuple(notes),
        headers=kept | {label: label for label in labels},
        unused=tuple(h for h in cells if h not in (*kept.values(), *rows, *scores)),
    )


def _rows(table: TextTable, headers: Mapping[str, str], needed: set[str]) -> pd.DataFrame:
    cells = table.cells
    rows = pd.DataFrame(
        {role: cells[header] for role, header in headers.items()}, index=cells.index
    )
    for role in (role for role in NUMBERS if role in rows):
        # A fault in a column that the command does not use is no reason to refuse the table.
        if role not in needed:
            rows[role] = parse_numbers(rows[role])[0]
        else:
            rows[role] = (
                _sizes(table, headers[role]) if role == "size" else numbers(table, headers[role])
            )
    if "iteration" in rows:
        rows["iteration"] = iterations(rows["iteration"])
    return rows


def _sizes(table: TextTable, header: str) -> pd.Series:
    """Tables that were stacked by hand can give each row's size in another column and unit."""
    sizes, usual = numbers(table, header, may_be_thousands=True), set(map(simplified, SIZE_HEADERS))
    for other in (each for each in table.cells if simplified(each) in usual and each != header):
        if sizes.hasnans and (factor := size_factor(other, header)):
            sizes = sizes.fillna(factor * numbers(table, other, may_be_thousands=True))
    return sizes


def _scorers(table: TextTable, reading: ScoreReading, taken: set[str]) -> list[str]:
    cells = table.cells

    def is_scorer(header: str) -> bool:
        declared = known_direction(header) is not None or f"{header}_error" in cells
        return not is_descriptive(header) and (declared or holds_numbers(cells[header]))

    found = [] if reading.scorers else [h for h in cells if h not in taken and is_scorer(h)]
    found += (h for name in (*reading.scorers, *reading.also) for h in all_named(name, cells))
    if len(set(found)) > MAX_SCORERS:
        raise GsiqaError(
            f"{table.path} has {len(set(found))} columns of scores; the limit is {MAX_SCORERS}. "
            "Choose among them with --scorer."
        )
    return found
