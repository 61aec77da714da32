"""Every row of a paper's table, under the paper's split and the scene split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gsiqa.catalogue import METRICS
from gsiqa.datasets.splits import FOLDS, Split
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.write import as_text, write_csv
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind
from gsiqa.report import reproduction
from gsiqa.report.published import PRINTED, PrintedTable
from gsiqa.runs import data
from gsiqa.runs.config import Config, key_of, model_names
from gsiqa.runs.reproduce_results import outcome_of
from gsiqa.runs.reproduce_row import RowRuns
from gsiqa.runs.results import notes_on
from gsiqa.runtime.cluster import launched_by_cluster
from gsiqa.runtime.progress import say

PAPERS: dict[str, tuple[PrintedTable, str, Kind]] = {
    "ieval": (PRINTED["3DGS-IEval-15K"], "ieval15k", "image"),
    "vbench": (PRINTED["3DGS-VBench"], "vbench", "video"),
}
OURS = (
    *("model", "scorers", "checkpoint", "data", "data.root", "data.subset", "kind", "split"),
    *("output_dir", "resume", "sweep"),
)
"""Keys that `--set` may not change."""
TABLE = "table.csv"
DEMO_FRAMES = 4
"""Of each video, for the metrics. All 32 would take longer than the training."""


def reproduce(
    paper: str,
    root: str,
    out: Path | None,
    folds: int | None,
    only: Sequence[str],
    scorers: Sequence[str],
    overrides: Sequence[str],
) -> None:
    if launched_by_cluster():
        raise GsiqaError("Start this command once, not in every rank. --set trainer=ddp shares it.")
    (printed, dataset, kind), demo = PAPERS[paper], root == "demo"
    out = (out or Path("runs", f"reproduce_{paper}{'_demo' * demo}")).expanduser().absolute()
    folds = folds or (1 if demo else FOLDS)
    splits = [Split("paper"), *(Split("scene", fold) for fold in range(folds))]
    source = ["data=demo"] if demo else [f"data={dataset}", f"data.root={root}"]
    if demo and kind == "video":
        overrides = [f"frames={DEMO_FRAMES}", *overrides]

    rows = _rows(printed, out, source, kind, _named(printed, scorers))
    for name in only:
        if name not in printed.rows:
            raise unknown("row", name, printed.rows)
        if name not in rows:
            raise GsiqaError(f"The row {name} needs --scorer {name}=NAME.")
    trained = next(row for row in rows.values() if row.trained)
    _check(overrides, list(rows.values()))
    manifest = _manifest(trained.config(trained.own(overrides)), kind)
    tested = {split: manifest.rows[split.partitions(manifest) == "test"] for split in splits}
    for name, row in rows.items():
        outcome_of(printed.rows[name], row, manifest, tested)  # refuses a folder of other runs

    try:
        # Metrics first: they take minutes, where training takes days.
        for name, row in sorted(rows.items(), key=lambda item: item[1].trained):
            if name in only or not only:
                row.run(splits, overrides)
    except KeyboardInterrupt, SystemExit:
        say("The same command goes on from here.")
        raise
    finally:
        ran = _publish(printed, rows, manifest, tested, out)
    if not ran:
        raise GsiqaError("No row could run.")


def _named(printed: PrintedTable, scorers: Sequence[str]) -> dict[str, str]:
    named = {}
    for text in scorers:
        row, _, scorer = text.partition("=")
        if not scorer:
            raise GsiqaError(f"--scorer {text}: write ROW=SCORER, as in dists=dists_256.")
        if row not in printed.rows:
            raise unknown("row", row, printed.rows)
        if row in model_names():
            raise GsiqaError(f"--scorer {text}: the row {row} is trained here.")
        named[row] = scorer
    return named


def _rows(
    printed: PrintedTable, out: Path, source: list[str], kind: Kind, named: Mapping[str, str]
) -> dict[str, RowRuns]:
    """Those that have a model or a scorer: its own, one named now, or one named before."""
    rows = {}
    for name in printed.rows:
        folder, trained = out / "runs" / name, name in model_names()
        if trained or name in METRICS or name in named or folder.is_dir():
            row = RowRuns(folder, name, trained, source if trained else [*source, f"kind={kind}"])
            rows[name] = replace(row, scorer=named.get(name) or row.record()["scorer"])
    return rows


def _check(overrides: Sequence[str], rows: Sequence[RowRuns]) -> None:
    for override in overrides:
        if (key := key_of(override)) in OURS or key.startswith("split."):
            raise GsiqaError(f"--set {override}: the reproduction sets {key} itself.")
        row = next((row for row in rows if row.own([override])), None)
        if row is None:
            raise GsiqaError(f"--set {override}: no row has the option {key}.")
        row.config([override])


def _manifest(config: Config, kind: Kind) -> Manifest:
    return data.load_manifest(data.divide(config["data"])[0], kind)


def _publish(
    printed: PrintedTable,
    rows: Mapping[str, RowRuns],
    manifest: Manifest,
    tested: Mapping[Split, pd.DataFrame],
    out: Path,
) -> bool:
    """Write and show the table as it stands. Says whether it holds any figure of ours."""
    outcomes = [
        outcome_of(theirs, rows.get(name), manifest, tested)
        for name, theirs in printed.rows.items()
    ]
    table = reproduction.long_table(outcomes)
    write_csv(out / TABLE, table)
    notes = notes_on(manifest, [])
    page = reproduction.document(printed, table, manifest, tested, notes).write(out)
    say(f"\n{as_text(reproduction.summary(table))}\n")
    for note in reproduction.cautions(manifest, notes):
        say(f"Note:   {note}")
    say(f"Report: {page}")
    return any(outcome.metrics for outcome in outcomes)
