"""`gsiqa fuse`."""

from typing import Annotated, Literal, Unpack

from gsiqa.cli.options import Column, File, Out, ReadingOptions, Report, TableIn, Tables
from gsiqa.cli.parser import Repeated, Several, option
from gsiqa.cli.values import assignment
lazy from gsiqa.api.analysis import fuse
lazy from gsiqa.cli.findings import print_findings, side_tables

SHOWN = ["scorer", "n", "srcc", "plcc", "krcc", "srcc_mean", "srcc_low", "srcc_high"]
SHOWN += ["plcc_mean", "srcc_within_scene", "note"]


def run(
    tables: Tables,
    /,
    *,
    scorer: Several[Column] = (),
    test: TableIn | None = None,
    test_scene: Several[str] = (),
    fold: Literal["0", "1", "2", "3", "4", "all"] | None = None,
    save: Repeated[File] = (),
    method: Literal["avg_mm", "min_mm", "avg_z", "min_z", "ridge"] = "ridge",
    use: Repeated[Annotated[tuple[str, str], option("COLUMN=SCORER", type=assignment)]] = (),
    out: Out = (),
    report: Report = (),
    **reading: Unpack[ReadingOptions],
) -> None:
    """Fuse metrics on some scenes, and test the fusions on others.

    Args:
        scorer: The metrics to fuse. Default: DISTS and VMAF.
        test: Test on this table instead.
        test_scene: Test on these scenes only.
        fold: The fifth of the scenes to test on, or each in turn. Default: 0.
        save: Keep a fusion as a scorer (JSON).
        method: The fusion to save.
        use: The scorer that computes a column.
        **reading: reading the tables
    """
    found = fuse(
        tables,
        scorer,
        test=test,
        test_scene=test_scene,
        fold=fold,
        save=save,
        method=method,
        use=use,
        out=out,
        report=report,
        **reading,
    )
    (pairs,) = side_tables(found)
    print_findings(found, found[found["subset"] == "all"][SHOWN], pairs.loc[:, "a":"verdict"])
