"""`gsiqa import-weights`: an authors' checkpoint as one of ours."""

from pathlib import Path
from typing import Annotated

from gsiqa.cli.options import (
    File,
    Overrides,
)
from gsiqa.cli.parser import Repeated, option
lazy from gsiqa.runs.import_weights import import_weights


def run(
    model: Annotated[str, option("MODEL")],
    file: File,
    /,
    *,
    out: Repeated[Annotated[Path, option("CKPT")]],
    set: Overrides = (),
) -> None:
    """Convert an authors' checkpoint.

    Args:
        model: A name from `gsiqa list`.
        file: The authors' weights.
        out: The checkpoint to write.
        set: Change the recipe, as in network.residual_scale=0.13.
    """
    for path in dict.fromkeys(out):
        import_weights(model, file, path, set)
        print(f"Wrote {path}")
