"""A study's folder: its table of stimuli, and what each scene was drawn with.

Votes refer to these files by name, so nothing that the table lists is ever made anew differently.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from gsiqa.datasets.codec_levels import OWN_CODEC, CodecLevel
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.files import locked, write_text
from gsiqa.io.tables.read import read_table
from gsiqa.io.tables.write import write_csv
from gsiqa.runtime.progress import say
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.camera_json import write_cameras
from gsiqa.study import TABLE
from gsiqa.study.framing import Cameras
from gsiqa.study.names import file_name
from gsiqa.study.rendering import files_of

RECORD = "scene.json"
COLUMNS = [
    *("path", "reference", "scene", "method", "level", "parameter", "setting"),
    *("subset", "view", "viewpoint", "size_mb"),
]


class SceneRecord(BaseModel):
    format_version: Literal[1] = 1
    scene: str
    recipe: str
    """A hash of the splat, the cameras and every option that changes pixels."""
    video: bool
    background: str
    views: dict[str, str]
    """Each camera's name, and `train`, `novel` or nothing."""
    splits: dict[str, list[str]]
    """All the run's `train` and `test` cameras, in the order in which 3DGS numbers its renders."""


@dataclass(frozen=True)
class Scene:
    study: Path
    record: SceneRecord

    @classmethod
    def opened(cls, study: Path, name: str) -> Scene:
        path = study / file_name(name) / RECORD
        if not path.is_file():
            if others := [found.parent.name for found in study.glob(f"*/{RECORD}")]:
                raise unknown(f"scene of {study}", name, others)
            raise GsiqaError(
                f"{study} has no scene {name!r}. Run gsiqa compress on its full splat first."
            )
        try:
            return cls(study, SceneRecord.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise GsiqaError(f"{path} is damaged, or was written by a later gsiqa.") from None

    @property
    def folder(self) -> Path:
        return self.study / file_name(self.record.scene)

    @cached_property
    def cameras(self) -> Cameras:
        found = read_cameras(self.folder / "cameras.json").cameras
        # Reading drops a folder that all the names share.
        return dict(zip(self.record.views, found.values(), strict=True))

    def create_or_check(self, cameras: Cameras) -> None:
        """Make the scene's folder, or check that the one there was made in the same way."""
        kinds = {path.endswith(".mp4") for path in read_rows(self.study)["path"]}
        if kinds - {self.record.video}:
            raise GsiqaError(f"{self.study} would mix images and videos. Choose another --out.")
        if not (self.folder / RECORD).exists():
            self._forget_earlier_scene()
            write_cameras(self.folder / "cameras.json", cameras)
            write_text(self.folder / RECORD, self.record.model_dump_json(indent=1))
        elif Scene.opened(self.study, self.record.scene).record != self.record:
            raise GsiqaError(
                f"{self.folder} was made from another splat, other views or other options. "
                "Choose another --out or --scene."
            )

    def target(self, *parts: str) -> Path:
        path = self.folder.joinpath(*map(file_name, parts))
        return path.with_name(f"{path.name}.mp4") if self.record.video else path

    def files(self, *parts: str, views: Collection[str] = ()) -> list[Path]:
        return files_of(self.target(*parts), views or self.record.views)

    def has(self, method: str, level: CodecLevel) -> bool:
        """Whether the level is listed, and no listed file is missing."""
        rows, files = read_rows(self.study), self.files(method, level.name)
        rows = rows[rows["path"].isin(map(self._relative, files))]
        if other := set(rows["setting"]) - {level.setting}:
            raise GsiqaError(
                f"{self.target(method, level.name)} was made with {other.pop()}, and not with "
                f"{level.setting}. Choose another --out."
            )
        whole = len(rows) == len(files) if method == OWN_CODEC else len(rows) > 0
        return whole and all((self.study / path).exists() for path in rows["path"])

    def add(
        self,
        method: str,
        level: CodecLevel,
        size_bytes: int,
        views: Mapping[str, str] | None = None,
    ) -> None:
        """List a level's files, once they are all written. Another codec may have fewer views."""
        views = {"": ""} if self.record.video else views or self.record.views
        added = pd.DataFrame(
            {
                "path": map(self._relative, self.files(method, level.name, views=views)),
                "reference": map(self._relative, self.files("reference", views=views)),
                "view": views.values(),
                "viewpoint": views.keys(),
            }
        ).assign(scene=self.record.scene, method=method, size_mb=f"{size_bytes / 1e6:.6f}")
        added = added.assign(
            level=level.name, parameter=level.parameter, setting=level.setting, subset=level.subset
        )
        with locked(self.study / f".{TABLE}"):
            rows = read_rows(self.study)
            kept = rows[~rows["path"].isin(map(self._relative, self.files(method, level.name)))]
            write_csv(self.study / TABLE, pd.concat([kept, added]).fillna(""))

    def _forget_earlier_scene(self) -> None:
        """Its pictures must not pass for the new scene's, and its rows must not name them."""
        made = (self.folder.glob(f"{part}*") for part in ("reference", file_name(OWN_CODEC)))
        with locked(self.study / f".{TABLE}"):
            rows = read_rows(self.study)
            earlier = rows["path"].str.startswith(f"{self._relative(self.folder)}/")
            if any(map(any, made)) or any((self.study / p).exists() for p in rows["path"][earlier]):
                raise GsiqaError(
                    f"{self.folder} holds pictures, and no {RECORD} that says how they were made. "
                    "Move them, or choose another --out or --scene."
                )
            if earlier.any():
                say(
                    f"Note: {self.folder} was deleted, so its {earlier.sum()} rows leave the table."
                )
                write_csv(self.study / TABLE, rows[~earlier])

    def _relative(self, file: Path) -> str:
        return file.relative_to(self.study).as_posix()


def splits_of(names: Sequence[str], held_out: Collection[str]) -> dict[str, list[str]]:
    test = [name for name in names if name in held_out]
    return {"train": [name for name in names if name not in held_out], "test": test}


def read_rows(study: Path) -> pd.DataFrame:
    """As text, with any columns that the user has added."""
    if not (study / TABLE).exists():
        return pd.DataFrame(columns=COLUMNS, dtype=str)
    rows = read_table(study / TABLE, COLUMNS).cells
    if missing := [column for column in COLUMNS if column not in rows]:
        raise GsiqaError(f"{study / TABLE} is not a study's table: it has no {', '.join(missing)}.")
    return rows
