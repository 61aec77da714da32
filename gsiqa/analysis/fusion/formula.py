"""A calibrated fusion, and its file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from gsiqa.errors import GsiqaError
from gsiqa.io.files import write_text

FORMAT, VERSION = "gsiqa fusion", 1
MAX_BYTES = 1_000_000


class Term(BaseModel):
    """weight · (value − origin) / unit. The unit is negative where lower is better."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    metric: str = Field(min_length=1)
    origin: float
    unit: float
    weight: float = Field(1.0, ge=0)

    @field_validator("unit")
    @classmethod
    def _is_not_zero(cls, unit: float) -> float:
        if unit == 0:
            raise ValueError("must not be zero")
        return unit

    def __call__(self, values: ArrayLike) -> np.ndarray:
        return self.weight * (np.asarray(values, float) - self.origin) / self.unit


class Fusion(BaseModel):
    """offset + the sum or the minimum of the terms. Nothing is clipped."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    combine: Literal["sum", "min"]
    terms: tuple[Term, ...] = Field(min_length=1)
    offset: float = 0.0
    penalty: float | None = None
    """The ridge penalty that cross-validation chose."""
    scenes: tuple[str, ...] = ()
    """The scenes that it was calibrated on."""

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(term.metric for term in self.terms)

    @property
    def higher_is_better(self) -> bool:
        """Always, since each term is turned to rise with quality."""
        return True

    def apply(self, values: Mapping[str, ArrayLike]) -> Any:
        """A float for floats, an array for arrays; NaN wherever a metric is NaN."""
        if lacking := [name for name in self.metrics if name not in values]:
            raise GsiqaError(f"The fusion {self.name} also needs {', '.join(lacking)}.")
        terms = np.broadcast_arrays(*(term(values[term.metric]) for term in self.terms))
        fused = self.offset + (np.sum(terms, 0) if self.combine == "sum" else np.min(terms, 0))
        return fused if np.ndim(fused) else float(fused)


def write_fusion(path: Path, fusion: Fusion) -> None:
    content = {"format": FORMAT, "format_version": VERSION, **fusion.model_dump(mode="json")}
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_fusion(path: Path | str) -> Fusion:
    """A saved fusion, named after its file so that two of one method can be told apart."""
    path = Path(path)
    foreign = f"{path} is not a fusion that `gsiqa fuse --save` wrote"
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GsiqaError(f"{foreign}: it is larger than 1 MB.")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise GsiqaError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise GsiqaError(f"{foreign}: {error}.") from error
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise GsiqaError(f"{foreign}.")
    if (version := content.pop("format_version", None)) != VERSION:
        raise GsiqaError(f"{path} has format version {version}; this gsiqa reads {VERSION}.")
    try:
        return Fusion.model_validate(content | {"name": path.stem})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise GsiqaError(f"{path} is damaged at {place}: {fault['msg']}.") from error
