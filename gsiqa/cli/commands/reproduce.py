"""`gsiqa reproduce`."""

from typing import Annotated, Literal

from gsiqa.cli.options import OutFolder, Overrides
from gsiqa.cli.parser import Repeated, Several, option
lazy from gsiqa.runs.reproduce import reproduce


def run(
    paper: Literal["ieval", "vbench"],
    data: Annotated[str, option("DATA")],
    /,
    *,
    out: OutFolder | None = None,
    folds: Literal[1, 2, 3, 4, 5] | None = None,
    only: Several[Annotated[str, option("ROW")]] = (),
    scorer: Repeated[Annotated[str, option("ROW=SCORER")]] = (),
    set: Overrides = (),
) -> None:
    """Run every row of a paper's table.

    Args:
        paper: 3DGS-IEval-15K or 3DGS-VBench.
        data: The data set's folder, or demo.
        out: Default: runs/reproduce_PAPER.
        folds: Of the scene split. Default: 5, and 1 on the demo.
        only: Run just these rows.
        scorer: Fill a row with this scorer, as in dists=dists_256.
        set: An override for each run that has the key, as in trainer=ddp.
    """
    reproduce(paper, data, out, folds, only, scorer, set)
