"""What a tool's own files say of its renders: their background, and which pixels count."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from gsiqa.errors import GsiqaError
from gsiqa.io.file_names import FileNames
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.progress import say
from gsiqa.scoring.renders.sets import by_name
from gsiqa.splat.cfg_args import cfg_args_above
from gsiqa.splat.paths import is_splat
from gsiqa.splat.training_run import run_of

type Byte = Annotated[int, Field(strict=True, ge=0, le=255)]


class _DatasetMetadata(BaseModel):
    background_color: tuple[Byte, Byte, Byte] | None = None


class _PredictionsInfo(BaseModel):
    """nerfbaselines' info.json."""

    render_dataset_metadata: _DatasetMetadata | None = None
    dataset_metadata: _DatasetMetadata | None = None


@dataclass
class RunFacts:
    """Found from each render's own place, so it matters not which folder the user named."""

    files: set[Path] = field(default_factory=set)
    """Those that were read."""
    _backgrounds: dict[Path, str | None] = field(default_factory=dict)
    _masks: dict[Path, tuple[FileNames, dict[str, Path]]] = field(default_factory=dict)

    def added_to(self, stimulus: Stimulus) -> Stimulus:
        path = stimulus.path
        if is_splat(path):
            runs = (run_of(splat) for splat in (stimulus.reference, path) if splat)
            return replace(
                stimulus, background=next(filter(None, (r.background for r in runs)), None)
            )
        color = next(filter(_is_predictions, (path, *path.parents)), None)
        folder = color or (path if path.is_dir() else path.parent)
        if folder not in self._backgrounds:
            try:
                self._backgrounds[folder] = self._background(folder, color is not None)
            except GsiqaError as error:
                say(f"Note: {error} Where a background is needed, it is the one the render shows.")
                self._backgrounds[folder] = None
        mask = self._mask(path, color) if color and stimulus.reference else None
        return replace(stimulus, background=self._backgrounds[folder], mask=mask)

    def _background(self, folder: Path, is_predictions: bool) -> str | None:
        if not is_predictions:
            options = cfg_args_above(folder)
            self.files |= {options.path} if options else set()
            return options.background if options else None
        if not (file := folder.with_name("info.json")).exists():
            return None
        self.files.add(file)
        try:
            info = _PredictionsInfo.model_validate_json(file.read_bytes())
        except OSError, ValidationError:
            raise GsiqaError(f"Cannot read a background from {file}.") from None
        metadata = info.render_dataset_metadata or info.dataset_metadata
        colour = metadata.background_color if metadata else None
        return f"#{bytes(colour).hex()}" if colour else None

    def _mask(self, render: Path, color: Path) -> Path | None:
        if not (folder := color.with_name("mask")).is_dir():
            return None
        if render.is_dir():
            raise GsiqaError(f"{render} has masks in {folder}, so its pictures are no video.")
        if folder not in self._masks:
            files = by_name(folder)
            self._masks[folder] = FileNames(files), files
        names, files = self._masks[folder]
        if (name := names.find(render.relative_to(color).as_posix(), folder)) is None:
            raise GsiqaError(f"{folder} has no mask for {render}.")
        return files[name]


def _is_predictions(folder: Path) -> bool:
    beside = ("info.json", "gt-color")
    return folder.name == "color" and any(folder.with_name(name).exists() for name in beside)
