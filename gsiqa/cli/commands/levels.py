"""`gsiqa levels`."""

lazy import pandas as pd

from gsiqa.cli.options import Out, StudyDesign
lazy from gsiqa.datasets.codec_levels import TABLES, levels
lazy from gsiqa.io.tables.markup import write_table
lazy from gsiqa.io.tables.write import as_text


def run(*, design: StudyDesign = "grid", out: Out = ()) -> None:
    """Show every codec's compression levels."""
    table = pd.DataFrame(
        {"method": method, "level": level.name, "subset": level.subset, "setting": level.setting}
        for method, axes in TABLES[design].items()
        for level in levels(design, axes)
    )
    for path in out:
        write_table(path, table)
    print(as_text(table))
