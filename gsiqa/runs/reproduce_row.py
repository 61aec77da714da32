"""One row of a paper's table: an ordinary run for each split, and a record of how it went."""

import gc
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.io.files import locked, write_text
from gsiqa.runs import eval_job, run_folder, train_job
from gsiqa.runs.config import Config, compose_job, key_of
from gsiqa.runs.ranks import launch
from gsiqa.runs.request import Request
from gsiqa.runs.resume import LAST, resumed
from gsiqa.runtime.progress import say

RECORD = "record.json"


@dataclass(frozen=True)
class RowRuns:
    folder: Path
    scorer: str
    trained: bool
    data: Sequence[str]
    """The overrides that name the data."""

    def folder_of(self, split: Split) -> Path:
        return self.folder / f"{split.name}_{split.fold}"

    def finished(self, split: Split) -> bool:
        """A scorer that fails on some files writes its report too, and is tried again."""
        folder = self.folder_of(split)
        return run_files.finished(folder) and not (folder / run_files.FAILURE).exists()

    def record(self) -> dict[str, Any]:
        """The row's `scorer`, each started run's `settings`, and the last `failure`."""
        path = self.folder / RECORD
        try:
            stored = json.loads(path.read_text()) if path.exists() else {}
        except (OSError, ValueError) as error:
            raise GsiqaError(f"Cannot read {path}: {error}") from error
        return {"scorer": self.scorer, "settings": {}, "failure": ""} | stored

    def config(self, overrides: Sequence[str] = ()) -> Config:
        if self.trained:
            return compose_job("train", [f"model={self.scorer}", *self.data, *overrides])
        return compose_job("eval", [*self.data, *overrides]) | {"scorers": [self.scorer]}

    def own(self, overrides: Sequence[str]) -> list[str]:
        """Those that mean something to this row: a metric has no optimiser."""
        return [override for override in overrides if _has(self._options, override)]

    @cached_property
    def _options(self) -> Config:
        # eval.py has the key `recipe` only because the demo sets it.
        return {k: v for k, v in self.config().items() if self.trained or k != "recipe"}

    def run(self, splits: Sequence[Split], overrides: Sequence[str]) -> None:
        """Do what is left to do. A failure is recorded, and ends this row alone."""
        overrides = self.own(overrides)
        with locked(self.folder / ".row"):
            for split in splits:
                folder = self.folder_of(split)
                try:
                    self._run_once(folder, split, overrides)
                except Exception as error:
                    run_folder.write_failure(folder, self._title(split), error)
                    self._note(failure=(cause := run_folder.cause_of(error)))
                    say(f"{self.folder.name} could not run: {cause}")
                    return

    def _run_once(self, folder: Path, split: Split, overrides: list[str]) -> None:
        record, title = self.record(), self._title(split)
        earlier = record["settings"].get(folder.name, [])
        if self.finished(split):
            other = f", with other settings: {' '.join(earlier) or 'none'}" * (earlier != overrides)
            say(f"{title}: already finished{other}.")
            return
        say(f"\n{title}")
        config = self.config([f"split={split.name}", f"split.fold={split.fold}", *overrides])
        request = Request(config | {"output_dir": str(folder)})
        if (folder / LAST).exists():
            changed = [override for override in overrides if override not in earlier]
            request = _going_on(request, folder, changed)
            overrides = [*earlier, *changed]
        else:
            shutil.rmtree(folder, ignore_errors=True)
        settings = record["settings"] | {folder.name: overrides}
        self._note(scorer=self.scorer, settings=settings, failure="")
        gc.collect()  # the last run's network
        launch(train_job.run if self.trained else eval_job.run, request)

    def _title(self, split: Split) -> str:
        return f"{self.folder.name}, split {split.describe()}"

    def _note(self, **changes: object) -> None:
        write_text(self.folder / RECORD, json.dumps(self.record() | changes, indent=2))


def _going_on(request: Request, folder: Path, changed: list[str]) -> Request:
    config = request.config | {"resume": str(folder)}
    try:
        return resumed(replace(request, config=config, arguments=tuple(changed)))
    except GsiqaError as error:
        raise GsiqaError(f"{error} To start this run anew, delete {folder}.") from error


def _has(config: Config, override: str) -> bool:
    keys = key_of(override).split(".")
    place: Any = config
    # With a plus, the last key is new.
    for key in keys[:-1] if override.startswith("+") else keys:
        if not (isinstance(place, Mapping) and key in place):
            return False
        place = place[key]
    return True
