"""`gsiqa levels`."""

from pathlib import Path

import pandas as pd

from gsiqa.datasets.codec_levels import TABLES, Design, levels
from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text


def run(design: Design, out: Path | None) -> None:
    table = pd.DataFrame(
        {"method": method, "level": level.name, "subset": level.subset, "setting": level.setting}
        for method, axes in TABLES[design].items()
        for level in levels(design, axes)
    )
    if out:
        write_table(out, table)
    print(as_text(table))
