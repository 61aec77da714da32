"""The start and end that training and evaluation share: the header, the test and its files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import torch
import yaml
from matplotlib.figure import Figure

from gsiqa.runtime import distributed
from gsiqa.models.card import Card
from gsiqa.runs import run_folder
from gsiqa.runs.config import Config
from gsiqa.errors import GsiqaError, listing
from gsiqa.analysis.evaluation import Results
from gsiqa.analysis.evaluation import Scored
from gsiqa.analysis.evaluation import evaluate
from gsiqa.io.files import write_text
from gsiqa.runtime.hardware import Precision
from gsiqa.runtime.hardware import resolved
from gsiqa.manifest import COMPUTED, Manifest, Stimulus
from gsiqa.media.opener import Opener
from gsiqa.runtime.progress import progress
from gsiqa.runtime.progress import say
from gsiqa.report import figures
from gsiqa.report.page import FEW_SCORERS, render_page
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.base import Scores
from gsiqa.scoring.scorers.job import column_names
from gsiqa.scoring.scorers.job import run_job
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.datasets.splits import PARTITIONS
from gsiqa.datasets.splits import Split
from gsiqa.io.tables.typeset import counted
from gsiqa.io.tables.write import as_text
from gsiqa.io.tables.write import write_csv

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


def announce(facts: Mapping[str, str], notes: Sequence[str]) -> None:
    for name, text in [*facts.items(), *(("Note", note) for note in notes)]:
        say(f"{name + ':':<8}{text}")


def write_setup(folder: Path, config: Config, manifest: Manifest, partitions: pd.Series) -> None:
    header = f"# The labels of this run are {COMPUTED}.\n" if manifest.computed_labels else ""
    write_text(folder / run_folder.CONFIG, header + yaml.safe_dump(config, sort_keys=False))
    split = manifest.rows[["id", "scene", "subset"]].assign(partition=partitions)
    write_csv(folder / run_folder.SPLIT, split)
    # A run that goes on has neither finished nor failed.
    for verdict in (run_folder.REPORT, run_folder.FAILURE):
        (folder / verdict).unlink(missing_ok=True)


def write_history(folder: Path, card: Card) -> None:
    assert card.training is not None
    write_csv(folder / run_folder.HISTORY, pd.DataFrame(map(dict, card.training.history)))


def score_rows(scorer: Scorer, manifest: Manifest, title: str) -> list[Scores]:
    """The first row that fails ends it."""

    def score(share: Sequence[Stimulus]) -> list[Scores]:
        return list(progress(scorer.score(share), title, len(share)))

    return distributed.in_shares(score, manifest.stimuli())


def test(scorers: Sequence[Scorer], manifest: Manifest) -> Results:
    found = score_and_evaluate(scorers, manifest)
    require_every_row(found)
    return found


def score_and_evaluate(scorers: Sequence[Scorer], manifest: Manifest) -> Results:
    """A row that fails keeps its place, with the reason. `require_every_row` then says so."""
    rows = distributed.in_shares(partial(run_job, scorers), manifest.stimuli())
    names = column_names(scorers, taken=list(manifest.rows))
    columns = zip(names, zip(*rows, strict=True), scorers, strict=True)
    return evaluate(
        manifest,
        [Scored(name, cells, s.info.higher_is_better, s.seen) for name, cells, s in columns],
    )


def require_every_row(results: Results) -> None:
    table = results.predictions.set_index("id")
    columns = [table[f"{name}_error"] for name in results.scorers if f"{name}_error" in table]
    faults = (f"{row}: {why}" for column in columns for row, why in column.dropna().items())
    if reasons := list(dict.fromkeys(faults)):
        raise GsiqaError(listing("Rows that lack a score, and are not in its figures", reasons))


def publish(
    folder: Path,
    results: Results,
    scorers: Sequence[Scorer],
    facts: Mapping[str, str],
    opener: Opener,
) -> dict[str, Figure]:
    """Write the results, show their table, and give the plots."""
    cards = [scorer.card if isinstance(scorer, LearnedScorer) else None for scorer in scorers]
    write_csv(folder / run_folder.PREDICTIONS, results.predictions)
    write_csv(folder / run_folder.METRICS, results.metrics)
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
    notes = [*results.warnings, *notes_on(results.manifest, list(filter(None, cards)))]
    write_text(
        folder / run_folder.REPORT, render_page(results, facts, notes, plots, opener, scorers)
    )

    computed = f" (labels {COMPUTED})" if results.manifest.computed_labels else ""
    say(f"\nTest results{computed}\n{as_text(results.metrics[SHOWN])}\n")
    announce({"Report": str(folder / run_folder.REPORT)}, results.warnings)
    return plots
