"""The configuration inside a checkpoint, which may be published.

It names no folder of the user's machine and no code to run. The `config.yaml` beside it does.
"""

import os
from glob import escape
from pathlib import Path
from typing import Any

from gsiqa.io import run_files
from gsiqa.runs.config import Config
from gsiqa.runtime.seeds import digest

CODE = ("plugins", "callbacks", "logger")
"""The sections that can name code."""


def without_machine(config: Config) -> Config:
    names = {
        "plugins": [Path(file).name for file in config["plugins"]],
        "callbacks": {name: {} for name, options in config["callbacks"].items() if options},
        "logger": {"name": "csv"},
    }
    return _shortened(config | names | {"output_dir": None, "resume": None})


def stored_id(row: str) -> str:
    """A file outside `data.root` has its whole path for an id."""
    return digest(row) if Path(row).is_absolute() else row


def with_machine(stored: Config, folder: Path) -> Config:
    """With the paths that the run's folder remembers, if the checkpoint is still in it."""
    return _lengthened(stored, local_config(folder))


def local_config(folder: Path) -> Config:
    return run_files.read_config(folder) if (folder / run_files.CONFIG).exists() else {}


def _shortened(value: Any) -> Any:
    """A path below the working folder stays usable from there. Any other keeps only its name."""
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_shortened, value))
    if not (isinstance(value, str) and Path(value).is_absolute() and os.path.lexists(value)):
        return value
    path, here = Path(os.path.normpath(value)), Path.cwd()
    below = path.is_relative_to(here) and here not in Path.home().parents
    return path.relative_to(here).as_posix() if below else path.name


def _lengthened(stored: Any, local: Any) -> Any:
    if isinstance(stored, dict) and isinstance(local, dict):
        return {key: _lengthened(each, local.get(key)) for key, each in stored.items()}
    if isinstance(stored, list) and isinstance(local, list) and len(stored) == len(local):
        return list(map(_lengthened, stored, local, strict=True))
    if isinstance(stored, str) and isinstance(local, str) and Path(local).is_absolute():
        # Compared, since the checkpoint may have been copied into another run's folder.
        return (
            local
            if stored == "." or Path(os.path.normpath(local)).match(escape(stored))
            else stored
        )
    return stored
