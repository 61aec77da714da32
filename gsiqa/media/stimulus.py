"""The files of one row, and what their maker says about them."""

from dataclasses import dataclass
from pathlib import Path

from gsiqa.media.side_by_side import SideBySide


@dataclass(frozen=True)
class Stimulus:
    """What a scorer may know of a row. It never sees the label."""

    path: Path
    reference: Path | None = None
    background: str | None = None
    """What the render was made on, if the tool's files state it: "white", "#336699"."""
    mask: Path | None = None
    """A grey picture. A render and its reference are multiplied by it before they are compared."""
    side_by_side: SideBySide | None = None
    """How the two lie in one picture, which is then both `path` and `reference`."""
