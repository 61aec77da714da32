"""The names under which a table can be written. The command line asks too, so this is light."""

from pathlib import Path

from gsiqa.errors import GsiqaError


def table_path(name: str | Path) -> Path:
    """CSV under another ending would open in no program."""
    if Path(name).suffix.lower() not in (".csv", ".md", ".tex", ".json", ".txt", ""):
        raise GsiqaError(f"{name}: tables are written as .csv, .md, .tex or .json.")
    return Path(name).expanduser()


def is_for_readers(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".tex")
