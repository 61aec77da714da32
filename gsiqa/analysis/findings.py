"""What an analysis found, before it is printed, written or returned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from gsiqa.analysis.scores.table import ScoreTable


@dataclass(frozen=True)
class Findings:
    title: str
    table: pd.DataFrame
    facts: Mapping[str, str]
    notes: Sequence[str]
    """What limits the meaning of the figures."""
    side_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    conclusion: str = ""
    """One sentence that says what was found."""

    def frame(self) -> pd.DataFrame:
        """The table, with the rest in `attrs` as plain values, which pandas can compare."""
        frame = self.table.reset_index(drop=True)
        frame.attrs = {
            "conclusion": self.conclusion,
            "facts": dict(self.facts),
            "notes": list(dict.fromkeys(self.notes)),
            "tables": {name: table.to_dict("list") for name, table in self.side_tables.items()},
        }
        return frame


def directions_of(table: ScoreTable) -> dict[str, str]:
    falling = [name for name, rises in table.higher_is_better.items() if not rises]
    return {"Lower is better": ", ".join(falling)} if falling else {}
