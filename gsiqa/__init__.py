"""Quality models for 3D Gaussian Splatting."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gsiqa.api import as_loss, load, score
    from gsiqa.errors import GsiqaError
    from gsiqa.output import Output

__all__ = ["GsiqaError", "Output", "as_loss", "load", "score"]

_HOMES = {
    "GsiqaError": "errors",
    "Output": "output",
    "as_loss": "api",
    "load": "api",
    "score": "api",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands without a network never pay for torch.
    if name not in _HOMES:
        raise AttributeError(f"module 'gsiqa' has no attribute {name!r}")
    return getattr(import_module(f"gsiqa.{_HOMES[name]}"), name)
