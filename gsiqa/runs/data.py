"""The `data` and `split` sections, as objects."""

from dataclasses import dataclass, fields, replace

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
lazy import torch

from gsiqa import registry
from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind, Preparation
from gsiqa.registry import checked_arguments
from gsiqa.runs.config import Config, given
from gsiqa.runtime.hardware import default_workers, in_threads
from gsiqa.runtime.progress import progress
lazy from gsiqa.media.opener import Opener, Reader, array_cache
lazy from gsiqa.runtime import distributed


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
        return Opener(
            preparation, array_cache(self.cache_gb), self.reader, background=self.background
        )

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

    def fault(place: int) -> str | None:
        stimulus = stimuli[place] if with_references else replace(stimuli[place], reference=None)
        try:
            opener.check(stimulus)
        except GsiqaError as error:
            return str(error)
        return None

    stimuli, rows = manifest.stimuli(), manifest.rows["row"].sort_values()
    found = progress(in_threads(fault, rows.index), "Checking files", len(rows))
    first_rows: dict[str, int] = {}
    for cause, row in zip(found, rows, strict=True):
        if cause:
            first_rows.setdefault(cause, row)  # a bad reference is named once
    if faults := [f"row {row}: {cause}" for cause, row in first_rows.items()]:
        raise GsiqaError(listing(f"{manifest.source} lists files that cannot be read", faults))
