"""Pictures that hold a reference on the left and its render on the right."""

from pathlib import Path
from typing import Literal, get_args

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame

type Side = Literal["left", "right"]


def half_of(file: Path, side: Side) -> Path:
    """A path that `Opener` opens as that half."""
    return file.with_name(f"{file.name}#{side}")


def file_and_side(path: Path) -> tuple[Path, str | None]:
    name, _, side = path.name.rpartition("#")
    return (
        (path.with_name(name), side) if name and side in get_args(Side.__value__) else (path, None)
    )


def cut(frame: Frame, side: str | None, file: Path) -> Frame:
    if side is None:
        return frame
    half, odd = divmod(frame.shape[1], 2)
    if odd:
        raise GsiqaError(f"{file} is not two pictures side by side: its width is odd.")
    return frame[:, :half] if side == "left" else frame[:, half:]
