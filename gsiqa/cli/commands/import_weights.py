"""`gsiqa import-weights`: an authors' checkpoint as one of ours."""

from pathlib import Path

from hydra.errors import HydraException

from gsiqa.cli.console import one_message
from gsiqa.runs.import_weights import import_weights


def run(model: str, file: Path, out: Path, overrides: list[str]) -> None:
    with one_message(HydraException):
        import_weights(model, file, out, overrides)
    print(f"Wrote {out}")
