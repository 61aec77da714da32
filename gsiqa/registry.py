"""Names to components, imported only when used.

Configurations and checkpoints hold a name and arguments, never an import path.
"""

import inspect
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model

from gsiqa.errors import GsiqaError, unknown

type Spec = Mapping[str, Any]
"""A component as data: `name`, then its arguments."""


class Registry:
    """The components of one kind: built in, registered, or from an entry-point group."""

    def __init__(self, kind: str, group: str, builtin: Mapping[str, str]) -> None:
        self.kind, self.group = kind, group
        self._entries: dict[str, str | Callable[..., Any]] = dict(builtin)

    def register(self, name: str, component: Callable[..., Any]) -> None:
        if self._entries.setdefault(name, component) is not component:
            raise GsiqaError(f"The {self.kind} name {name!r} is taken.")

    def names(self) -> list[str]:
        return list(self._with_plugins())

    def get(self, name: str) -> Any:
        entry = self._entries.get(name) or self._with_plugins().get(name)
        if entry is None:
            raise unknown(self.kind, name, self.names())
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
        plugins = {point.name: point.value for point in entry_points(group=self.group)}
        return self._entries | {k: v for k, v in plugins.items() if k not in self._entries}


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
        "ieval15k": "gsiqa.datasets.ieval15k:load",
        "vbench": "gsiqa.datasets.vbench:load",
    },
)
