"""`gsiqa viewpoints`."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from gsiqa.io.tables.typeset import Table, write_table
from gsiqa.io.tables.write import as_text
from gsiqa.splat.camera_files import CameraSet, read_cameras
from gsiqa.study.viewpoints import lists
from gsiqa.study.viewpoints.choose import choose
from gsiqa.study.viewpoints.criteria import Angle
lazy from gsiqa.report.camera_plot import camera_plot, numbered
lazy from gsiqa.report.document import Document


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
    found = read_cameras(cameras)
    held, notes = lists.held_out(found, held_out, every)
    table = choose(found.cameras, held, train, novel, angle, seed)
    available = {
        "training": (len(found.cameras) - len(held), train),
        "held-out": (len(held), novel),
    }
    notes += [
        f"Too few {kind} cameras to choose {wanted} from: all {count} are listed."
        for kind, (count, wanted) in available.items()
        if 0 < count < wanted
    ]
    if out:
        write_table(out, table)
    print(as_text(table), *notes, sep="\n")
    if report:
        print(f"Report: {_write_report(report, found, held, table, notes)}")


def _write_report(
    path: Path, found: CameraSet, held: Collection[str], table: pd.DataFrame, notes: list[str]
) -> Path:

    caption = "score is the mean of the four criteria; represents is the size of a view's cluster."
    sections = (
        camera_plot(found.cameras, held, table),
        Table("Viewpoints", numbered(table), caption),
    )
    facts = {"File": str(found.path), "Cameras": f"{len(found.cameras)}, {len(held)} held out"}
    return Document("Viewpoints", facts, notes, sections).write(path)
