"""`cfg_args`: the options with which the original 3DGS, or one of its forks, trained a run."""

import ast
import re
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from gsiqa.errors import GsiqaError

NAME = "cfg_args"
MAX_BYTES = 1 << 16
WIDEST = 1600
"""3DGS shrinks wider pictures to this, unless it is told a resolution."""
LEVELS = 4
"""A run's splats and renders lie at most this many folders below it."""

# Not parsed as Python: forks write values such as <Mode.FAST: 1>. A string is taken whole, so
# that an option's name inside a path is not mistaken for the option.
_OPTION = re.compile(r"""\b(\w+)=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,()]*)""")


class CfgArgs(BaseModel):
    """None stands for an option that the run does not record."""

    path: Path
    white_background: bool | None = None
    eval: bool | None = None
    """Whether the test views were held out of training."""
    train_test_exp: bool | None = None
    """Whether the left halves of the test views were trained on too."""
    source_path: str | None = None
    images: str | None = None
    """The photographs' folder. Those in `images_4` are a quarter of the cameras' size."""
    resolution: int | None = None
    """1, 2, 4 or 8 divides the size, −1 shrinks to 1,600 wide, and any other is the width."""
    antialiasing: bool | None = None
    kernel_size: float | None = Field(None, ge=0, le=100)
    """The variance of Mip-Splatting's filter on the screen, in pixels²."""

    @property
    def background(self) -> str | None:
        return {True: "white", False: "black", None: None}[self.white_background]


def training_size(width: int, height: int, options: CfgArgs | None) -> tuple[int, int]:
    """The size at which 3DGS draws a camera, which cameras.json does not record."""
    if options and (shrunk := re.fullmatch(r"images_([248])/?", options.images or "")):
        width, height = (int(side / int(shrunk[1]) + 0.5) for side in (width, height))
    resolution = (options and options.resolution) or -1
    if resolution in (1, 2, 4, 8, 16, 32, 64):
        return max(1, round(width / resolution)), max(1, round(height / resolution))
    divisor = width / (resolution if resolution > 0 else min(width, WIDEST))
    return max(1, int(width / divisor)), max(1, int(height / divisor))


def read_cfg_args(run: Path) -> CfgArgs | None:
    """Those of this very folder, if it has any."""
    path = run / NAME
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_BYTES).strip()
        if not re.fullmatch(r"Namespace\(.*\)", text, re.DOTALL):
            raise ValueError("it is not the whole Namespace(...) that 3DGS writes")
        known = (pair for pair in _OPTION.findall(text) if pair[0] in CfgArgs.model_fields)
        options = {name: _value(value) for name, value in known}
        return CfgArgs.model_validate(options | {"path": path})
    except ValidationError as error:
        first = error.errors()[0]
        raise GsiqaError(f"Cannot read {path}: {first['loc'][0]}: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GsiqaError(f"Cannot read {path}: {cause}.") from error


def cfg_args_above(path: Path) -> CfgArgs | None:
    """Those of the nearest run that is, or holds, this file or folder."""
    whole = path.resolve()
    return next(filter(None, map(read_cfg_args, (whole, *whole.parents[:LEVELS]))), None)


def _value(text: str) -> object:
    try:
        return ast.literal_eval(text.strip())
    except ValueError, SyntaxError:
        return text
