"""Each rater's votes: a CSV of their own, replaced whole after every vote."""

import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from gsiqa.datasets.vocabulary import words
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.write import write_csv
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


def ballot_name(rater: str) -> str:
    """'Ana B', 'ana_b' and 'ANA B.' are one rater."""
    return file_name("_".join(words(unicodedata.normalize("NFKC", rater)))) + ".csv"


@dataclass
class Ballot:
    rater: str
    path: Path
    rows: pd.DataFrame

    @classmethod
    def opened(cls, folder: Path, rater: str) -> Ballot:
        path = folder / ballot_name(rater)
        if not path.exists():
            return cls(rater, path, pd.DataFrame(columns=COLUMNS, dtype=str))
        table = read_table(path, COLUMNS)
        check_version(table)
        if not set(COLUMNS) <= set(table.cells):
            raise GsiqaError(f"{path} is not a file of gsiqa rate, and is left as it is.")
        return cls(next(iter(table.cells["rater"]), rater), path, table.cells)

    def voted(self) -> set[tuple[str, bool]]:
        """Each id, and whether it was practice."""
        return set(zip(self.rows["id"], self.rows["practice"] == "yes", strict=True))

    def add(self, item: Item, vote: Vote) -> None:
        """Returns only once the vote is on disk."""
        row = (
            *(item.id, self.rater, vote.vote, item.reference_id),
            *(_word(item.group == PRACTICE), item.group, f"{vote.seconds:.1f}"),
            datetime.now(UTC).isoformat(timespec="seconds"),
            *(_word(vote.fits), vote.dropped_frames),
            *(SCRIPT if vote.scripted else "person", FORMAT_VERSION),
        )
        added = pd.DataFrame([list(map(str, row))], columns=COLUMNS)
        rows = pd.concat([self.rows, added], ignore_index=True)
        write_csv(self.path, rows)
        self.rows = rows


def _word(holds: bool) -> str:
    return "yes" if holds else "no"
