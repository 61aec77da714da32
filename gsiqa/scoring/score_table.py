"""A request to its table of scores."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gsiqa.analysis.evaluation import Scored, score_columns
from gsiqa.analysis.scores.directions import DIRECTIONS
from gsiqa.errors import GsiqaError
from gsiqa.io.run_files import protect
from gsiqa.io.tables.names import simplified
from gsiqa.runtime.progress import progress, say
from gsiqa.scoring.gate import FILE_FACTS, WORST
from gsiqa.scoring.map_files import MapFiles
from gsiqa.scoring.renders.columns import ORDER
from gsiqa.scoring.request import Rows, ScoreRequest, rows_of, with_given
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import load_scorers
from gsiqa.scoring.scorers.fused import with_maps
from gsiqa.scoring.scorers.job import Result, check_fit, column_names, failures, result_of, run_job
from gsiqa.scoring.splat_rows import SplatRow, megabytes, splat_rows
from gsiqa.splat.paths import is_splat

DEFAULT_SCORERS = ("splatqa", "psnr", "ssim")
BUNDLES = frozendict({"3dgs": ("psnr", "ssim_3dgs", "lpips_3dgs")})
OWN_COLUMNS = ("id", *ORDER, *FILE_FACTS, "set", "view", "error", "causes", "passed", "breaches")


@dataclass(frozen=True)
class Scoring:
    request: ScoreRequest
    rows: Rows
    scorers: Mapping[str, Scorer]
    lead: str
    """The scorer that ranks rows and views: the first that has a bound, or else the first."""
    table: pd.DataFrame
    """`attrs["scorers"]` names the scorers' columns."""
    splats: Mapping[int, SplatRow]


@contextmanager
def scored(request: ScoreRequest) -> Iterator[Scoring]:
    """The rows' files can be read as long as the context lasts."""
    files = (Path(s).expanduser() for s in request.sources if isinstance(s, str | os.PathLike))
    protect(files, request.outputs)
    with rows_of(request) as rows:
        for name, text in rows.facts.items():
            say(f"{name + ':':<12}{text}")
        scorers = _scorers(request)
        bounded = (column.removesuffix(WORST) for column in request.gate.columns)
        lead = next(name for name in (*bounded, *scorers) if name in scorers)
        _check(request, rows, scorers)
        results, splats = _results(request, rows, scorers, lead)
        table = _table(request, rows, scorers, results, splats)
        yield Scoring(request, rows, scorers, lead, table, splats)


def _scorers(request: ScoreRequest) -> dict[str, Scorer]:
    given = request.sources or DEFAULT_SCORERS
    sources = [each for s in given for each in BUNDLES.get(str(s).strip().lower(), [s])]
    scorers = load_scorers(sources, request.settings)
    if further := request.gate.further_scorers(column_names(scorers, OWN_COLUMNS)):
        scorers += load_scorers(further, request.settings)
    scorers = with_maps(scorers) if request.maps else scorers
    return dict(zip(column_names(scorers, OWN_COLUMNS), scorers, strict=True))


def _check(request: ScoreRequest, rows: Rows, scorers: Mapping[str, Scorer]) -> None:
    """All that can be refused before the work."""
    check_fit(list(scorers.values()), rows.stimuli)
    has_splats = any(is_splat(stimulus.path) for stimulus in rows.stimuli)
    if not has_splats and (request.views.size or request.views.cameras):
        raise GsiqaError("--size and --cameras choose the views of splats, and these are none.")
    columns = [*scorers, "size_mb", *["gaussians"] * has_splats]
    columns += [n + WORST for n, s in scorers.items() if has_splats and "image" in s.info.kinds]
    # A network's parts are known only once it has run.
    owners = tuple(f"{name}_" for name, scorer in scorers.items() if scorer.seen is not None)
    parts = [c for c in request.gate.columns if c.startswith(owners) and not c.endswith(WORST)]
    request.gate.check([*columns, *parts])
    for name, scorer in scorers.items():
        rises = scorer.info.higher_is_better
        own, other = (request.gate.minimum, request.gate.maximum)[:: 1 if rises else -1]
        if {name, name + WORST} & (other.keys() - own.keys()):
            way = "higher" if rises else "lower"
            say(f"Note: a {way} {name} is better, so its bound turns the better files away.")


def _results(
    request: ScoreRequest, rows: Rows, scorers: Mapping[str, Scorer], lead: str
) -> tuple[list[list[Result]], dict[int, SplatRow]]:
    write = MapFiles(request.maps, scorers, rows).write if request.maps else lambda *_: None
    working, stimuli = list(scorers.values()), rows.stimuli
    drawn = [place for place, stimulus in enumerate(stimuli) if is_splat(stimulus.path)]
    flat = sorted(set(range(len(stimuli))) - set(drawn))
    found = run_job(working, [stimuli[i] for i in flat], watch=lambda i, row: write(flat[i], row))
    results, splats = dict(zip(flat, found, strict=True)), {}
    ranking = scorers[lead] if request.for_report else None
    job = splat_rows(working, [stimuli[i] for i in drawn], request.views, ranking)
    for i, row in progress(job, "Scoring", len(drawn)):
        write(drawn[i], row.outcomes)
        results[drawn[i]], splats[drawn[i]] = [result_of(row.outcomes[s]) for s in working], row
        row.outcomes.clear()
    faults = [[{"score": math.nan, "error": fault}] * len(working) for fault in rows.faults]
    return [*(results[place] for place in range(len(stimuli))), *faults], splats


def _table(
    request: ScoreRequest,
    rows: Rows,
    scorers: Mapping[str, Scorer],
    results: Sequence[Sequence[Result]],
    splats: Mapping[int, SplatRow],
) -> pd.DataFrame:
    columns = zip(scorers.items(), zip(*results, strict=True), strict=True)
    table = score_columns([Scored(n, cells, s.info.higher_is_better) for (n, s), cells in columns])
    table = table.drop(columns=[f"{name}_error" for name in scorers], errors="ignore")
    given, reasons = rows.columns, failures(results)
    own_id = next((name for name in given if simplified(name) == "id"), None)
    table.insert(0, "id", given[own_id] if own_id else rows.ids)
    last = {"error": [reasons.get(place, "") for place in table.index]}
    if splats:
        first = ["id", *scorers, *(name + WORST for name in scorers)]
        table = table.reindex(columns=[*first, *table.columns.difference(first, sort=False)])
        table["size_mb"] = pd.Series({place: row.size_mb for place, row in splats.items()})
        table["gaussians"] = pd.Series(
            {p: row.gaussians for p, row in splats.items()}, dtype="Int64"
        )
        last["causes"] = ["; ".join(splats[p].causes) if p in splats else "" for p in table.index]
    elif "size_mb" in request.gate.columns and "size_mb" not in given and "iteration" not in given:
        files = {place: s.path for place, s in enumerate(rows.stimuli) if s.path.is_file()}
        table["size_mb"] = pd.Series({p: megabytes(file) for p, file in files.items()}, dtype=float)
    if DIRECTIONS in table and DIRECTIONS in given:
        table[DIRECTIONS] = (given[DIRECTIONS] + "; " + table[DIRECTIONS]).str.lstrip("; ")
        given = given.drop(columns=DIRECTIONS)
    verdicts = {"passed": False, "breaches": ""} if request.gate else {}
    table = with_given(table.assign(**last, **verdicts), given.drop(columns=own_id or []))
    table = table[[*table.columns.difference([*last, *verdicts], sort=False), *last, *verdicts]]
    if request.gate:
        bounded = table.reindex(columns=request.gate.columns).apply(pd.to_numeric, errors="coerce")
        found = map(request.gate.breaches, bounded.astype(float).to_dict("records"))
        table["breaches"] = list(map("; ".join, found))
        table["passed"] = (table["breaches"] == "") & (table["error"] == "")
    table.attrs = {"scorers": list(scorers), "splats": bool(splats), "bounds": str(request.gate)}
    return table
