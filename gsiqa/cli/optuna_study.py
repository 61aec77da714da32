"""`sweep=optuna`: a study that maximises validation SRCC, kept in the sweep's folder.

Values are drawn here, once, and handed to the launcher as overrides, so the ranks of a trial
cannot differ. The same command with the same `output_dir` goes on with the study.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import optuna
from hydra.core.utils import JobStatus
from hydra.plugins.sweeper import Sweeper
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from gsiqa.cli.search_space import search_space
from gsiqa.errors import GsiqaError
from gsiqa.io.files import locked
from gsiqa.runtime.progress import say

JOURNAL = "study.journal"
RANDOM_TRIALS = 5


def run_study(
    sweeper: Sweeper,
    arguments: Sequence[str],
    n_trials: int,
    n_jobs: int,
    seed: int,
    spaces: Mapping[str, Mapping[str, str]],
) -> None:
    assert sweeper.config is not None
    folder = Path(sweeper.config.hydra.sweep.dir)
    space, fixed = search_space(spaces.get(sweeper.config.network.name, {}), arguments)
    with locked(folder / ".study", f"Another sweep is still writing to {folder}."):
        study = _open(folder, seed, [*sorted(fixed), *map(str, sorted(space.items()))])
        for interrupted in study.get_trials(states=[TrialState.RUNNING]):
            _run(sweeper, study, [interrupted], fixed, space)
        while (left := n_trials - len(study.trials)) > 0:
            asked = [study.ask(space).number for _ in range(min(max(1, n_jobs), left))]
            _run(sweeper, study, [study.trials[number] for number in asked], fixed, space)
    done = len(study.get_trials(states=[TrialState.COMPLETE]))
    if not done:
        raise GsiqaError(f"No trial gave a validation SRCC. `gsiqa summarize {folder}` says why.")
    best = study.best_trial
    say(
        f"\n{done} of {len(study.trials)} trials finished. Best: {folder / str(best.number)}, "
        f"validation SRCC {best.value:.4f}, with {' '.join(_overrides(best))}"
    )


def _open(folder: Path, seed: int, definition: list[str]) -> optuna.Study:
    if not (folder / JOURNAL).exists() and any(
        not p.name.startswith(".") for p in folder.iterdir()
    ):
        raise GsiqaError(f"{folder} is not empty and holds no study. Choose another output_dir.")
    storage = JournalStorage(JournalFileBackend(str(folder / JOURNAL)))
    study = optuna.create_study(
        storage=storage, study_name="gsiqa", direction="maximize", load_if_exists=True
    )
    definition = [line for line in definition if not line.startswith("output_dir=")]
    if study.user_attrs.get("definition", definition) != definition:
        raise GsiqaError(f"{folder} holds a study of other settings. Choose another output_dir.")
    study.set_user_attr("definition", definition)
    # A resumed study must not draw its first trials again.
    study.sampler = optuna.samplers.TPESampler(
        seed=seed + len(study.trials), n_startup_trials=RANDOM_TRIALS, constant_liar=True
    )
    return study


def _run(
    sweeper: Sweeper,
    study: optuna.Study,
    trials: list[FrozenTrial],
    fixed: list[str],
    space: Mapping[str, Any],
) -> None:
    assert sweeper.launcher is not None
    if trials[0].params.keys() != space.keys():
        # Killed while its values were being drawn.
        study.tell(trials[0].number, state=TrialState.FAIL)
        return
    batch = [[*fixed, *_overrides(trial)] for trial in trials]
    sweeper.validate_batch_is_legal(batch)
    for trial, job in zip(trials, sweeper.launcher.launch(batch, trials[0].number), strict=True):
        value = job.return_value if job.status == JobStatus.COMPLETED else None
        study.tell(trial.number, value, TrialState.FAIL if value is None else TrialState.COMPLETE)


def _overrides(trial: FrozenTrial) -> list[str]:
    return [f"{key}={value}" for key, value in sorted(trial.params.items())]
