"""Tables as Python users pass them: a DataFrame, a path, or several of those."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gsiqa.errors import GsiqaError
from gsiqa.io.tables.grids import cell_text

type TableSource = Path | str | pd.DataFrame

IN_MEMORY = Path("DataFrame")


def as_sources(given: TableSource | Iterable[TableSource]) -> list[Path | pd.DataFrame]:
    several = isinstance(given, Iterable) and not isinstance(
        given, str | pd.DataFrame | pd.Series | dict
    )
    sources: list[object] = list(given) if several else [given]  # type: ignore[arg-type]
    usable = [s for s in sources if isinstance(s, str | os.PathLike | pd.DataFrame)]
    if not sources or len(usable) < len(sources):
        kinds = ", ".join(sorted({type(source).__name__ for source in sources})) or "nothing"
        raise GsiqaError(f"A table is a DataFrame or a path, or a list of them. Got {kinds}.")
    return [s if isinstance(s, pd.DataFrame) else Path(s).expanduser() for s in usable]


def frame_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows are numbered as `iloc` counts them. Python's text of a float reads back exactly."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    if levels:
        frame = frame.reset_index(levels)
    elif frame.index.inferred_type == "string" and "id" not in frame and frame.index.name is None:
        frame = frame.reset_index(names="id")
    parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
    columns = (column.astype(object).where(column.notna(), None) for _, column in frame.items())
    texts = pd.DataFrame(dict(enumerate(list(map(cell_text, each)) for each in columns)), dtype=str)
    return texts.set_axis([" ".join(map(str, each)) for each in parts], axis=1)
