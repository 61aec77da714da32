"""The `data` and `split` sections, as objects."""

from dataclasses import dataclass, fields
from pathlib import Path

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from gsiqa.runtime import distributed
from gsiqa import registry
from gsiqa.runs.config import Config
from gsiqa.runs.config import given
from gsiqa.errors import GsiqaError, listing
from gsiqa.runtime.hardware import default_workers
from gsiqa.runtime.hardware import in_threads
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind, Preparation
from gsiqa.media.opener import Opener, Reader, array_cache
from gsiqa.runtime.progress import progress
from gsiqa.registry import checked_arguments
from gsiqa.datasets.splits import Split


@dataclass(frozen=True)
class Loading:
    """The options that every data set has. The rest of `data` goes to the data set itself."""

    subset: str = "all"
    resize: int | tuple[int, int] | None = None
    background: str | None = None
    batch_size: PositiveInt = 8
    repeats: PositiveInt = 1
    min_samples: NonNegativeInt = 0
    workers: NonNegativeInt | None = None
    cache_gb: NonNegativeFloat = 0
    reader: Reader = "pyav"

    def opener(self, remembered: Preparation) -> Opener:
        preparation = Preparation(
            remembered.resize if self.resize is None else self.resize,
            self.background or remembered.background,
        )
        return Opener(preparation, array_cache(self.cache_gb), self.reader)

    def worker_count(self, device: torch.device, processes: int) -> int:
        return default_workers(device, processes) if self.workers is None else self.workers


def divide(data: Config) -> tuple[Config, Loading]:
    """The data set's own spec, and the options common to all."""
    common = {field.name for field in fields(Loading)}
    options = {key: value for key, value in given(data).items() if key in common}
    spec = {key: value for key, value in given(data).items() if key not in common}
    return spec, Loading(**checked_arguments(Loading, options, "data"))


def load_manifest(spec: Config, wanted: Kind) -> Manifest:
    return distributed.on_first_rank(lambda: registry.datasets.build(spec, wanted))


def build_split(values: Config) -> Split:
    return Split(**checked_arguments(Split, given(values), "split"))


def check_files(manifest: Manifest, opener: Opener, with_references: bool) -> None:
    """List every file that cannot be opened now, and not one by one after hours of training."""

    def fault(path: str) -> str | None:
        try:
            opener.check(Path(path))
        except GsiqaError as error:
            return f"row {files[path]}: {error}"
        return None

    rows = manifest.rows.sort_values("row")
    files = dict(zip(rows["path"], rows["row"], strict=True))
    if with_references:
        firsts = rows[rows["reference"] != ""].drop_duplicates("reference")
        files = files | dict(zip(firsts["reference"], firsts["row"], strict=True))
    found = progress(in_threads(fault, files), "Checking files", len(files))
    if faults := list(filter(None, found)):
        raise GsiqaError(listing(f"{manifest.source} lists files that cannot be read", faults))
