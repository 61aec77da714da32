"""Names to components, imported only when used.

Configurations and checkpoints hold a name and arguments, never an import path.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model

from gsiqa.errors import GsiqaError, path_suggestion, unknown

type Spec = Mapping[str, Any]
"""A component as data: `name`, then its arguments."""
PLUGINS = "GSIQA_PLUGINS"


class Registry:
    """The components of one kind: built in, registered, or from an entry-point group."""

    def __init__(self, kind: str, group: str, builtin: Mapping[str, str]) -> None:
        self.kind, self.group = kind, group
        self.built_in = builtin
        self.registered: dict[str, Callable[..., Any]] = {}

    def register(self, name: str, component: Callable[..., Any]) -> None:
        """A name may be registered anew, as when a notebook's cell runs again."""
        if name in self.built_in:
            raise GsiqaError(f"The {self.kind} name {name!r} is gsiqa's own. Choose another.")
        self.registered[name] = component

    def names(self) -> list[str]:
        return list(self._with_plugins())

    def get(self, name: str) -> Any:
        entry = (
            self.built_in.get(name) or self.registered.get(name) or self._with_plugins().get(name)
        )
        if entry is None:
            raise GsiqaError(
                f"{unknown(self.kind, name, self.names())} For one of your own, name its file "
                f"with plugins=[FILE.py] or {PLUGINS}=FILE.py, or import it first."
            )
        return resolve_name(entry) if isinstance(entry, str) else entry

    def complete(self, spec: Spec) -> dict[str, Any]:
        """The spec with defaults filled in, so that a later change of default cannot alter it."""
        return {"name": spec["name"], **self._arguments(spec)}

    def build(self, spec: Spec, *leading: Any) -> Any:
        return self.get(spec["name"])(*leading, **self._arguments(spec))

    def _arguments(self, spec: Spec) -> dict[str, Any]:
        given = {key: value for key, value in spec.items() if key != "name"}
        return checked_arguments(self.get(spec["name"]), given, self.kind)

    def _with_plugins(self) -> dict[str, str | Callable[..., Any]]:
        import_plugins(filter(None, os.environ.get(PLUGINS, "").split(os.pathsep)))
        installed = {point.name: point.value for point in entry_points(group=self.group)}
        return {**installed, **self.registered, **self.built_in}


def import_plugins(files: Iterable[str]) -> None:
    """Import the user's files as modules, by names that workers and ranks can import too."""
    for file in files:
        path = Path(file).expanduser().resolve()
        if path.suffix != ".py" or not path.is_file() or "." in path.stem:
            raise GsiqaError(f"The plugin {file} is no NAME.py file.{path_suggestion(path)}")
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
            invalidate_caches()
        if (found := find_spec(path.stem)) is None or Path(found.origin or "").resolve() != path:
            raise GsiqaError(f"The plugin {file} has the name of another module. Rename it.")
        import_module(path.stem)


def register[T: Callable[..., Any]](name: str, kind: str = "network") -> Callable[[T], T]:
    """A decorator that gives your own component a name, for configurations and checkpoints.

    Args:
        name: What `network.name` and the like will say.
        kind: `network`, `sampler`, `loss` or `data`.

    Example:
        >>> import gsiqa, torch
        >>> @gsiqa.register("brightness")
        ... class Brightness(torch.nn.Linear):
        ...     def __init__(self):
        ...         super().__init__(3, 1)
        ...
        ...     def forward(self, crops):  # (batch, 3, size, size)
        ...         return gsiqa.Output(super().forward(crops.mean((2, 3)))[:, 0])
    """
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)

    def registered(component: T) -> T:
        KINDS[kind].register(name, component)
        return component

    return registered


def checked_arguments(component: Callable[..., Any], given: Spec, where: str) -> dict[str, Any]:
    """Check `given` against the component's signature, leaving out positional-only parameters."""
    fields: dict[str, Any] = {
        name: (
            Any if parameter.annotation is parameter.empty else parameter.annotation,
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for name, parameter in inspect.signature(component, eval_str=True).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
    for key in given:
        if key not in fields:
            raise unknown(f"{where} option", key, fields)
    config = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)
    try:
        return dict(create_model("Arguments", __config__=config, **fields)(**given))
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0])
        setting = f"{where}.{key}={given[key]}" if key in given else f"{where}.{key}"
        raise GsiqaError(f"{setting}: {first['msg'].lower()}.") from None


networks = Registry(
    "network",
    "gsiqa.networks",
    {
        "maniqa": "gsiqa.models.networks.maniqa:Maniqa",
        "hyperiqa": "gsiqa.models.networks.hyperiqa:HyperIqa",
        "dbcnn": "gsiqa.models.networks.dbcnn:Dbcnn",
        "tres": "gsiqa.models.networks.tres:Tres",
        "stairiqa": "gsiqa.models.networks.stairiqa:StairIqa",
        "musiq": "gsiqa.models.networks.musiq:Musiq",
        "liqe": "gsiqa.models.networks.liqe:Liqe",
        "splatqa": "gsiqa.models.networks.splatqa:SplatQa",
        "splatqa_scales": "gsiqa.models.networks.splatqa_scales:SplatQaScales",
        "fastvqa": "gsiqa.models.networks.fastvqa:FastVqa",
        "dover": "gsiqa.models.networks.dover:Dover",
        "simplevqa": "gsiqa.models.networks.simplevqa:SimpleVqa",
        "vsfa": "gsiqa.models.networks.vsfa:Vsfa",
    },
)
samplers = Registry(
    "sampler",
    "gsiqa.samplers",
    {
        "crops": "gsiqa.models.samplers.crops:Crops",
        "crop_sets": "gsiqa.models.samplers.crop_sets:CropSets",
        "multiscale": "gsiqa.models.samplers.multiscale:Multiscale",
        "fragments": "gsiqa.models.samplers.fragments:Fragments",
        "fragments_and_resized": "gsiqa.models.samplers.fragments:FragmentsAndResized",
        "key_frames": "gsiqa.models.samplers.key_frames:KeyFrames",
        "whole_frames": "gsiqa.models.samplers.whole_frames:WholeFrames",
        "whole_clips": "gsiqa.models.samplers.whole_frames:WholeClips",
        "all_frames": "gsiqa.models.samplers.all_frames:AllFrames",
    },
)
losses = Registry(
    "loss",
    "gsiqa.losses",
    {
        "l1": "gsiqa.training.losses:L1",
        "mse": "gsiqa.training.losses:Mse",
        "penalised_mse": "gsiqa.training.losses:PenalisedMse",
        "root_mse": "gsiqa.training.losses:RootMse",
        "l1_rank": "gsiqa.training.losses:L1Rank",
        "correlation_rank": "gsiqa.training.losses:CorrelationRank",
        "mirrored_triplets": "gsiqa.training.losses:MirroredTriplets",
        "fidelity": "gsiqa.training.losses:Fidelity",
    },
)
datasets = Registry(
    "data",
    "gsiqa.datasets",
    {
        "demo": "gsiqa.datasets.demo:load",
        "table": "gsiqa.datasets.table:load",
        "splats": "gsiqa.scoring.teacher:load",
        "ieval15k": "gsiqa.datasets.ieval15k:load",
        "vbench": "gsiqa.datasets.vbench:load",
        "gscomp": "gsiqa.datasets.gscomp:load",
        "mugsqa": "gsiqa.datasets.mugsqa:load",
    },
)
KINDS = {each.kind: each for each in (networks, samplers, losses, datasets)}
