"""What `gsiqa score` is asked, and the rows that it comes to."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from gsiqa.analysis.scores.headers import scorer_key
from gsiqa.errors import GsiqaError
from gsiqa.io.files import refuse_overwriting
from gsiqa.media.stimulus import Stimulus
from gsiqa.scoring.gate import Gate
from gsiqa.scoring.renders.columns import told_columns
from gsiqa.scoring.renders.find import existing, found_renders, named_outright
from gsiqa.scoring.renders.listed import ListOptions, is_table, listed_in
from gsiqa.scoring.renders.pattern import PathPattern
from gsiqa.scoring.renders.run_facts import RunFacts
from gsiqa.scoring.renders.selection import Selection
from gsiqa.scoring.renders.sets import RenderSet
from gsiqa.scoring.scorers.by_name import Source
from gsiqa.scoring.scorers.settings import Settings
from gsiqa.splat.comparison import ViewOptions
from gsiqa.splat.paths import is_splat, splat_files


@dataclass(frozen=True)
class ScoreRequest:
    paths: Sequence[Path]
    sources: Sequence[Source]
    reference: Path | None
    settings: Settings
    video: bool = False
    gate: Gate = field(default_factory=Gate)
    selection: Selection = field(default_factory=Selection)
    pattern: PathPattern | None = None
    table: ListOptions = field(default_factory=ListOptions)
    views: ViewOptions = field(default_factory=ViewOptions)
    maps: Path | None = None
    for_report: bool = False
    outputs: Sequence[Path] = ()
    """The files that will be written, none of which may be an input."""


@dataclass(frozen=True)
class Rows:
    ids: list[str]
    stimuli: list[Stimulus]
    """Of the first rows. Each row after them is a folder that has one of the `faults`."""
    faults: list[str]
    columns: pd.DataFrame
    """What the folders tell of each row, or a table's own columns."""
    facts: dict[str, str]
    read: list[Path] = field(default_factory=list)


@contextmanager
def rows_of(request: ScoreRequest) -> Iterator[Rows]:
    """The files of an archive last as long as the context."""
    given = list(dict.fromkeys(map(existing, request.paths)))
    if tables := list(filter(is_table, given)):
        if len(given) > 1:
            raise GsiqaError(f"{tables[0]} is a table of files, so it must be the only path.")
        request.selection.refuse_choice()
        yield _completed(_of_table(tables[0], request), request)
        return
    if request.table != ListOptions():
        raise GsiqaError("--root, --column and --sheet are for a table, and no path is one.")
    with found_renders(given, request.reference, request.video, request.selection) as sets:
        if not any(each.iteration is not None or (each.run and each.view) for each in sets):
            request.selection.refuse_choice()
        yield _completed(_of_sets(sets, _root(given), request.pattern), request)


def _of_sets(sets: Sequence[RenderSet], root: Path, pattern: PathPattern | None) -> Rows:
    found = {file: (each, pair) for each in sets for file, pair in each.stimuli.items()}
    faulty = [each for each in sets if each.fault]
    row_sets = [*(each for each, _ in found.values()), *faulty]
    ids = [_below(root, file) for file in (*found, *(each.name for each in faulty))]
    columns, facts = told_columns(row_sets, ids, root, pattern)
    columns = columns.assign(
        set=[_below(root, each.name) for each in row_sets], view=[each.view for each in row_sets]
    )
    stimuli = [pair for _, pair in found.values()]
    return Rows(ids, stimuli, [each.fault for each in faulty], columns, facts)


def _of_table(path: Path, request: ScoreRequest) -> Rows:
    listed = listed_in(path, request.table)
    reference = request.reference and existing(request.reference)
    if reference and all(stimulus.reference for stimulus in listed.stimuli):
        raise GsiqaError(f"{path} names each row's reference, so it takes no other.")
    alone = [stimulus.path for stimulus in listed.stimuli if not stimulus.reference]
    paired = named_outright(alone, reference, request.video) if alone else {}
    stimuli = [each if each.reference else paired[each.path] for each in listed.stimuli]
    blank = [RenderSet(path, {})] * len(stimuli)
    told, facts = told_columns(blank, listed.names, path.parent, request.pattern)
    return Rows(listed.names, stimuli, [], with_given(told, listed.columns), facts)


def with_given(ours: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """A given column whose name is taken becomes NAME_given, unless it is empty."""
    taken = set(map(scorer_key, ours))
    for name in [name for name in given if scorer_key(name) in taken]:
        if given[name].dropna().eq("").all():
            given = given.drop(columns=name)
            continue
        free = f"{name}_given"
        while free in given or free in ours:
            free += "_given"
        given = given.rename(columns={name: free})
    return pd.concat([ours, given], axis=1)


def _completed(rows: Rows, request: ScoreRequest) -> Rows:
    """With what the runs say of their renders, once it is clear that no output is an input."""
    facts = RunFacts()
    stimuli = list(map(facts.added_to, rows.stimuli))
    files = {file for s in stimuli for file in (s.path, s.reference, s.mask) if file}
    parts = (part for file in files for part in splat_files(file))
    read = [*request.paths, *parts, *facts.files, *filter(None, [request.views.cameras])]
    refuse_overwriting(read, request.outputs)
    return replace(rows, stimuli=stimuli, read=read)


def _root(paths: Sequence[Path]) -> Path:
    """The deepest folder that holds them all. Ids start there, wherever the command was run."""
    try:
        common = Path(os.path.commonpath(paths))
    except ValueError:  # on two drives
        return Path()
    return common if common.is_dir() and not is_splat(common) else common.parent


def _below(root: Path, path: Path) -> str:
    """`root` and the folder above it go by their own names."""
    inside = path != root and path.is_relative_to(root)
    return path.relative_to(root).as_posix() if inside else path.name if root.name else str(path)
