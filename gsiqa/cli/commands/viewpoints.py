"""`gsiqa viewpoints`."""

from pathlib import Path

from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text
from gsiqa.study.viewpoints.criteria import Angle
from gsiqa.study.viewpoints.selection import select_viewpoints
lazy from gsiqa.report.camera_plot import viewpoints_report


def run(
    cameras: Path,
    held_out: Path | None,
    every: int | None,
    train: int,
    novel: int,
    angle: Angle,
    seed: int,
    out: Path | None,
    report: Path | None,
) -> None:
    chosen = select_viewpoints(cameras, held_out, every, train, novel, angle, seed)
    if out:
        write_table(out, chosen.table)
    print(as_text(chosen.table), *chosen.notes, sep="\n")
    if report:
        print(f"Report: {viewpoints_report(chosen).write(report)}")
