"""Each rater's votes: a CSV of their own, read before every vote and replaced whole after it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.write import write_csv
from gsiqa.runtime.seeds import digest
from gsiqa.study.names import file_name
from gsiqa.study.rating.plan import PRACTICE, Item
from gsiqa.study.votes.one_table import FORMAT_VERSION, SCRIPT, check_version

COLUMNS = [
    *("id", "rater", "vote", "reference", "practice", "group"),
    *("seconds", "time", "fits", "dropped_frames", "cast_by", "format_version"),
]


class Vote(BaseModel):
    model_config = ConfigDict(strict=True)
    item: str
    vote: int = Field(ge=0, le=10)
    seconds: float = Field(ge=0, lt=1e9)
    fits: bool
    """Whether the whole pair was in the window."""
    dropped_frames: int = Field(ge=0, lt=10**9)
    scripted: bool


def rater_key(name: str) -> str:
    """Only letter case and the amount of space are set aside: 'Li Na' is not 'Lina' or 'Li-Na'."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(filter(str.isprintable, folded)).split())


@dataclass
class VoteFile:
    rater: str
    path: Path
    rows: pd.DataFrame

    @classmethod
    def of(cls, rater: str, folder: Path) -> VoteFile:
        """The name in its rows says whose a file is, so no file system can make two raters one."""
        key = rater_key(rater)
        plain = file_name(key.replace(" ", "_"))
        # The first release kept only a name's letters and digits.
        earlier = file_name("_".join(re.findall(r"[^\W_]+", key)))
        paths = [folder / f"{stem}.csv" for stem in (plain, f"{plain}_{digest(key)[:8]}", earlier)]
        free = []
        for path in dict.fromkeys(paths):
            if (rows := _rows(path)).empty:
                free.append(cls(rater, path, rows))
            elif rater_key(owner := rows["rater"].iloc[0]) == key:
                return cls(owner, path, rows)
        if not free:
            raise GsiqaError(f"{paths[1]} holds another rater's votes, and is left as it is.")
        return free[0]

    def voted(self) -> set[tuple[str, bool]]:
        """Each id, and whether it was practice."""
        return set(zip(self.rows["id"], self.rows["practice"] == "yes", strict=True))

    def ends_with(self, item: Item, vote: Vote) -> bool:
        """Whether this very vote is the last that was saved."""
        row = self._row(item, vote).drop(columns="time")
        return self.rows[row.columns].tail(1).to_numpy().tolist() == row.to_numpy().tolist()

    def add(self, item: Item, vote: Vote) -> None:
        """Returns only once the vote is on disk."""
        self.rows = pd.concat([self.rows, self._row(item, vote)], ignore_index=True)
        write_csv(self.path, self.rows)

    def _row(self, item: Item, vote: Vote) -> pd.DataFrame:
        row = (
            *(item.id, self.rater, vote.vote, item.reference_id),
            *(_word(item.group == PRACTICE), item.group, f"{vote.seconds:.1f}"),
            datetime.now(UTC).isoformat(timespec="seconds"),
            *(_word(vote.fits), vote.dropped_frames),
            *(SCRIPT if vote.scripted else "person", FORMAT_VERSION),
        )
        return pd.DataFrame([list(map(str, row))], columns=COLUMNS)


def _rows(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=COLUMNS, dtype=str)
    table = read_table(path, COLUMNS)
    check_version(table)
    if not set(COLUMNS) <= set(table.cells):
        raise GsiqaError(f"{path} is not a file of gsiqa rate, and is left as it is.")
    return table.cells


def _word(holds: bool) -> str:
    return "yes" if holds else "no"
