"""The one table of scores: what a run gives, what anyone's files become, what is analysed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gsiqa.io.tables.names import one_named
from gsiqa.io.tables.typeset import counted
from gsiqa.manifest import COMPUTED, FURTHER
lazy from gsiqa.analysis.stats.breakdown import metrics_table

LABEL = "mos"
"""The column of the label, whether that is a MOS or a DMOS."""
SEEN_ROWS, SHARED_SCENES = "includes rows seen in training", "shares scenes with training"
"""The flags of a scorer whose figures flatter it."""


@dataclass(frozen=True)
class ScoreColumn:
    higher_is_better: bool = True
    label: str = LABEL
    """What it is judged against, such as `mos_geometry` for `splatqa_geometry`."""
    flags: tuple[str, ...] = ()
    """For the `note` beside each of its figures."""
    direction_assumed: bool = False


@dataclass(frozen=True)
class ScoreTable:
    name: str
    rows: pd.DataFrame
    """What describes each row as text (empty where unknown); labels and sizes as floats."""
    scores: pd.DataFrame
    """A column for each scorer, NaN where a score is missing."""
    columns: Mapping[str, ScoreColumn]
    labels_rise: bool = True
    notes: tuple[str, ...] = ()
    """What limits the meaning of the figures."""
    details: tuple[str, ...] = ()
    """The columns of `rows` that end `predictions`."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The files' own header for each role that they have."""
    unused: tuple[str, ...] = ()
    """Headers that were read neither as a role nor as a scorer."""

    @property
    def scorers(self) -> list[str]:
        """Those that are judged against the main label."""
        return [name for name in self.scores if self.columns[name].label == LABEL]

    @property
    def higher_is_better(self) -> dict[str, bool]:
        return {name: self.columns[name].higher_is_better for name in self.scores}

    @property
    def labels(self) -> np.ndarray:
        return self.rows[LABEL].to_numpy()

    @property
    def scenes(self) -> np.ndarray:
        return self.rows["scene"].to_numpy()

    @property
    def computed_labels(self) -> bool:
        return bool((self.rows["label_source"] == COMPUTED).any())

    @property
    def label_name(self) -> str:
        if self.computed_labels:
            return "computed label"
        header = self.headers.get(LABEL, LABEL)
        return ("MOS" if self.labels_rise else "DMOS") if header in ("mos", "dmos") else header

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A run's `predictions.csv`."""
        start, end = self.rows[["id", "scene", "subset", LABEL]], self.rows[list(self.details)]
        return pd.concat([start, self.scores, end], axis=1)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A run's `metrics.csv`."""
        return self.measure()

    def measure(self, by: Sequence[str] = (), plain_intervals: bool = False) -> pd.DataFrame:
        """Each scorer's agreement with its own label, on all rows and on each part of them."""
        computed, found = (f"labels {COMPUTED}",) * self.computed_labels, []
        for part in self.by_label():
            flags = {name: computed + column.flags for name, column in part.columns.items()}
            found.append(metrics_table(part.rows, part.turned(), flags, by, plain_intervals))
        return pd.concat(found, ignore_index=True)

    def by_label(self) -> list[ScoreTable]:
        """A table for each label, the main one first, with the scorers judged against it."""
        labels = dict.fromkeys(self.columns[name].label for name in (*self.scorers, *self.scores))
        return [self._against(label) for label in labels]

    def turned(self) -> pd.DataFrame:
        """The scores, each turned by its declared direction to rise with the labels."""
        rising = [rises == self.labels_rise for rises in self.higher_is_better.values()]
        return self.scores * np.where(rising, 1, -1)

    def where(self, keep: pd.Series | np.ndarray) -> ScoreTable:
        return replace(self, rows=self.rows[keep], scores=self.scores[keep])

    def keeping(self, names: Sequence[str]) -> ScoreTable:
        columns = {name: self.columns[name] for name in names}
        return replace(self, scores=self.scores[list(columns)], columns=columns)

    def scoring_labels(self) -> ScoreTable:
        """With the labels, if there are any, as one more column of scores."""
        if not (label := self.headers.get(LABEL)):
            return self
        columns = {**self.columns, label: ScoreColumn(self.labels_rise)}
        return replace(self, scores=self.scores.assign(**{label: self.labels}), columns=columns)

    def flagging(self, *flags: str) -> ScoreTable:
        columns = {n: replace(c, flags=c.flags + flags) for n, c in self.columns.items()}
        return replace(self, columns=columns)

    def noting(self, *notes: str) -> ScoreTable:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def scorer(self, name: str) -> str:
        return one_named(name, self.scores, f"scorer of {self.name}")

    def describe(self) -> str:
        scenes = counted(len(set(self.scenes) - {""}) or 1, "scene")
        return f"{self.name}, {counted(len(self.rows), 'row')} of {scenes}"

    def _against(self, label: str) -> ScoreTable:
        table = self.keeping([name for name in self.scores if self.columns[name].label == label])
        if label == LABEL:
            return table
        return replace(
            table,
            rows=self.rows.assign(mos=self.rows[label]),
            columns={name: replace(column, label=LABEL) for name, column in table.columns.items()},
            headers={**self.headers, LABEL: label},
        ).flagging(f"against {label.removeprefix(FURTHER)}")
