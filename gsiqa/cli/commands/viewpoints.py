"""`gsiqa viewpoints`."""

from typing import Annotated, Literal

from gsiqa.cli.options import Cameras, Every, HeldOut, Out, Report, Seed
from gsiqa.cli.parser import option
from gsiqa.cli.values import between
lazy from gsiqa.io.tables.markup import write_table
lazy from gsiqa.io.tables.write import as_text
lazy from gsiqa.report.camera_plot import viewpoints_report
lazy from gsiqa.study.viewpoints.selection import select_viewpoints


def run(
    cameras: Annotated[Cameras, option("CAMERAS")],
    /,
    *,
    held_out: HeldOut | None = None,
    every: Every = None,
    train: Annotated[int, between(int, 0, 500)] = 10,
    novel: Annotated[int, between(int, 0, 500)] = 10,
    angle: Literal["smallest", "printed"] = "smallest",
    seed: Seed = 0,
    out: Out = (),
    report: Report = (),
) -> None:
    """Choose the views that a study shows.

    Args:
        train: How many representative training views.
        novel: How many challenging test views.
        angle: To the nearest training direction, or to the farthest, as Eq. 5 is printed.
        report: Plot the cameras: an .html file, or a folder.
    """
    chosen = select_viewpoints(cameras, held_out, every, train, novel, angle, seed)
    for path in out:
        write_table(path, chosen.table)
    print(as_text(chosen.table), *chosen.notes, sep="\n")
    for path in report:
        print(f"Report: {viewpoints_report(chosen).write(path, taken=out)}")
