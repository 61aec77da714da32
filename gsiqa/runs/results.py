"""The start and end that training and evaluation share: the header, the test and its files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import torch
import yaml
lazy from pytorch_lightning.loggers import Logger

from gsiqa.analysis.evaluation import Scored, evaluate
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.datasets.splits import PARTITIONS, Split
from gsiqa.errors import GsiqaError, listing
from gsiqa.io import run_files
from gsiqa.io.files import write_text
from gsiqa.io.tables.typeset import counted
from gsiqa.io.tables.write import as_text, write_csv
from gsiqa.manifest import COMPUTED, Manifest, Stimulus
from gsiqa.models.card import Card
from gsiqa.report import figures
from gsiqa.report.page import FEW_SCORERS, render_page
from gsiqa.runs.config import Config
from gsiqa.runs.loggers import log_results
from gsiqa.runtime import distributed
from gsiqa.runtime.hardware import Precision, resolved
from gsiqa.runtime.progress import announce, progress, say
from gsiqa.scoring.scorers.base import Scorer, Scores
from gsiqa.scoring.scorers.job import column_names, run_job
from gsiqa.scoring.scorers.learned import LearnedScorer

SHOWN = ["scorer", "subset", "n", "srcc", "plcc", "krcc"]


def describe(
    cards: Sequence[Card],
    manifest: Manifest,
    split: Split,
    partitions: pd.Series,
    device: torch.device,
    precision: Precision,
) -> dict[str, str]:
    """The facts that head the console and the report."""
    parts = [(name, manifest.rows[partitions == name]) for name in PARTITIONS]
    sizes = ", ".join(
        f"{name} {len(rows):,} rows of {counted(rows['scene'].nunique(), 'scene')}"
        for name, rows in parts
        if len(rows)
    )
    ranks = distributed.world_size()
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    models = "; ".join(f"{card.name}, {card.recipe} recipe" for card in cards)
    return {
        **({"Model": models} if models else {}),
        "Data": f"{manifest.name}, {counted(len(manifest), manifest.kind)}",
        "Split": f"{split.describe()}: {sizes}",
        "Device": f"{f'{ranks} × ' * (ranks > 1)}{hardware}, {resolved(precision, device)}",
    }


def notes_on(manifest: Manifest, cards: Sequence[Card]) -> list[str]:
    computed = [f"These labels are {COMPUTED}."] if manifest.computed_labels else []
    return [*computed, *manifest.notes, *(note for card in cards for note in card.notes)]


def write_setup(folder: Path, config: Config, manifest: Manifest, partitions: pd.Series) -> None:
    header = f"# The labels of this run are {COMPUTED}.\n" if manifest.computed_labels else ""
    write_text(folder / run_files.CONFIG, header + yaml.safe_dump(config, sort_keys=False))
    split = manifest.rows[["id", "scene", "subset"]].assign(partition=partitions)
    write_csv(folder / run_files.SPLIT, split)
    # A run that goes on has neither finished nor failed.
    for outcome in (run_files.REPORT, run_files.FAILURE):
        (folder / outcome).unlink(missing_ok=True)


def write_history(folder: Path, card: Card) -> None:
    assert card.training is not None
    write_csv(folder / run_files.HISTORY, pd.DataFrame(map(dict, card.training.history)))


def score_rows(scorer: Scorer, manifest: Manifest, title: str) -> list[Scores]:
    """The first row that fails ends it."""

    def score(share: Sequence[Stimulus]) -> list[Scores]:
        return list(progress(scorer.score(share), title, len(share)))

    return distributed.in_shares(score, manifest.stimuli())


def score_and_evaluate(scorers: Sequence[Scorer], manifest: Manifest) -> ScoreTable:
    """A row that fails keeps its place, with the reason. `require_every_row` then says so."""
    rows = distributed.in_shares(partial(run_job, scorers), manifest.stimuli())
    names = column_names(scorers, taken=list(manifest.rows))
    columns = zip(names, zip(*rows, strict=True), scorers, strict=True)
    return evaluate(
        manifest,
        [Scored(name, cells, s.info.higher_is_better, s.seen) for name, cells, s in columns],
    )


def require_every_row(results: ScoreTable) -> None:
    table = results.predictions.set_index("id")
    columns = [table[f"{name}_error"] for name in results.scorers if f"{name}_error" in table]
    faults = (f"{row}: {why}" for column in columns for row, why in column.dropna().items())
    if reasons := list(dict.fromkeys(faults)):
        raise GsiqaError(listing("Rows that lack a score, and are not in its figures", reasons))


def publish(
    folder: Path,
    manifest: Manifest,
    results: ScoreTable,
    scorers: Sequence[Scorer],
    facts: Mapping[str, str],
    logs: Sequence[Logger],
) -> None:
    """Write the results, log them and show their table."""
    cards = [scorer.card if isinstance(scorer, LearnedScorer) else None for scorer in scorers]
    write_csv(folder / run_files.PREDICTIONS, results.predictions)
    write_csv(folder / run_files.METRICS, results.metrics)
    plots, facts = {}, dict(facts)
    for name, card in zip(results.scorers, cards, strict=True):
        if len(cards) <= FEW_SCORERS:
            plots[f"Scores of {name}"] = figures.scatter(results, name)
        if card and card.training and (chosen := card.training.chosen):
            if len(cards) <= FEW_SCORERS:
                plots[f"Training of {name}"] = figures.curves(card.training.history, chosen)
            why = (
                "not validated"
                if chosen.val_srcc is None
                else f"validation SRCC {chosen.val_srcc:.4f}"
            )
            facts[f"Weights of {name}"] = f"epoch {chosen.epoch}, {why}"
    notes = [*results.notes, *notes_on(manifest, list(filter(None, cards)))]
    write_text(
        folder / run_files.REPORT,
        render_page(results, facts, notes, plots, scorers[0].opener, scorers),
    )

    computed = f" (labels {COMPUTED})" if results.computed_labels else ""
    say(f"\nTest results{computed}\n{as_text(results.metrics[SHOWN])}\n")
    announce({"Report": str(folder / run_files.REPORT)}, results.notes)
    log_results(logs, results, plots)
