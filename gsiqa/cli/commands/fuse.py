"""`gsiqa fuse`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gsiqa import catalogue
from gsiqa.analysis.evaluation import metrics_table
from gsiqa.analysis.fusion import Fusion, write_fusion
from gsiqa.analysis.fusion import trial as fusion_trial
from gsiqa.analysis.fusion.trial import Trial
from gsiqa.analysis.scores.headers import scorer_name
from gsiqa.analysis.scores.table import ScoreTable, one_named
from gsiqa.cli.commands.verdict import Options, directions_of, flags_of, size_of
from gsiqa.errors import GsiqaError
lazy from gsiqa.report import verdicts

SHOWN = ["scorer", "n", "srcc", "plcc", "krcc", "srcc_mean", "srcc_low", "srcc_high"]
SHOWN += ["plcc_mean", "srcc_within_scene", "note"]


def run(
    test: Path | None,
    test_scene: list[str],
    fold: str | None,
    save: Path | None,
    method: str,
    use: list[tuple[str, str]],
    **shared: Any,
) -> None:
    options = Options(**shared)
    if fold and (test or test_scene):
        raise GsiqaError("--fold chooses the test scenes, as do --test and --test-scene. Give one.")
    if save and save.suffix.lower() != ".json":
        raise GsiqaError(f"--save {save}: a fusion's file name must end in .json.")
    table = options.read(scorers=(), also=options.scorer)
    metrics = fusion_trial.metrics_to_fuse(table, options.scorer)
    if test:
        trial = fusion_trial.run_trial(
            table, _test_table(test, test_scene, options, metrics), metrics
        )
    elif fold == "all":
        trial = fusion_trial.cross_validate(table, metrics)
    else:
        held = (
            fusion_trial.in_scenes(table, test_scene)
            if test_scene
            else fusion_trial.in_fold(table, int(fold or 0))
        )
        trial = fusion_trial.run_trial(table.where(~held), table.where(held), metrics)

    tested, notes = trial.tested, [*trial.calibration.notes, *trial.tested.notes]
    flags = ["shares scenes with calibration"] * bool(trial.shared_scenes)
    if trial.shared_scenes:
        notes.append(f"Both tables have {', '.join(trial.shared_scenes)}, which flatters a fusion.")
    found = metrics_table(
        tested.rows, tested.turned(), flags_of(tested, *flags), plain_intervals=True
    )
    pairs, facts = trial.ridge_against_the_rest(), _facts(trial, metrics, fold == "all")
    if save:
        notes += _save(save, trial.fusions[method], use)
        facts["Saved"] = f"{method}, as {save}"

    def sections() -> list:

        return verdicts.fusion(trial, found, pairs)

    options.publish(
        f"Fusion of {', '.join(metrics)}",
        facts,
        notes,
        [found[found["subset"] == "all"][SHOWN], pairs.loc[:, "a":"verdict"]],
        found,
        sections,
    )


def _test_table(path: Path, scenes: list[str], options: Options, metrics: list[str]) -> ScoreTable:
    table = options.read([path], scorers=(), also=metrics, only=(), is_second=True)
    return table.where(fusion_trial.in_scenes(table, scenes)) if scenes else table


def _facts(trial: Trial, metrics: list[str], crossed: bool) -> dict[str, str]:
    ridge, scenes = trial.fusions["ridge"], sorted(set(trial.tested.scenes))
    weights = ", ".join(f"{term.metric} {term.weight:.3f}" for term in ridge.terms)
    listed = f": {', '.join(scenes)}" if len(scenes) <= 12 and any(scenes) else ""
    return {
        "Fused": ", ".join(metrics),
        **directions_of(trial.tested),
        "Calibration": "the other folds, for each fold" if crossed else size_of(trial.calibration),
        "Test": size_of(trial.tested) + listed,
        f"Ridge{' on all rows' * crossed}": f"{weights} on z-scores; penalty {ridge.penalty:g}",
    }


def _save(path: Path, fusion: Fusion, use: Sequence[tuple[str, str]]) -> list[str]:
    """Under the names of the scorers that compute the columns."""
    given = {one_named(column, fusion.metrics, "fused column"): scorer for column, scorer in use}
    if not (terms := [term for term in fusion.terms if term.weight > 0]):
        raise GsiqaError(
            "Ridge gives every metric a weight of zero, so there is nothing to save. Check each "
            "metric's direction."
        )
    names = [given.get(term.metric) or scorer_name(term.metric) or term.metric for term in terms]
    renamed = [t.model_copy(update={"metric": name}) for t, name in zip(terms, names, strict=True)]
    write_fusion(path, fusion.model_copy(update={"terms": tuple(renamed)}))
    strange = [name for name in names if name not in (*catalogue.METRICS, *given.values())]
    if not strange:
        return []
    return [
        f"gsiqa score has no metric called {' or '.join(strange)}. To score with {path}, save it "
        f"again with --use {strange[0]}=SCORER."
    ]
