"""The `model`, `network` and `sampler` sections, as a network and its card."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import torch
from torch import nn

from gsiqa import registry
from gsiqa.backbones.base import backbones_of
from gsiqa.backbones.weights import WeightStore
from gsiqa.catalogue import SHIPPED
from gsiqa.datasets.seen import Seen
from gsiqa.datasets.splits import PARTITIONS
from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import COMPUTED, Manifest
from gsiqa.media.base import Preparation
from gsiqa.models import checkpoint, shipped
from gsiqa.models.card import Card, Training
from gsiqa.models.score_map import LabelScale, ScoreMap
from gsiqa.registry import checked_arguments
from gsiqa.runs.config import Config, given
from gsiqa.runs.starting_point import starting_card, with_design
from gsiqa.runs.stored_config import stored_id, without_machine
from gsiqa.runtime import distributed
from gsiqa.runtime.seeds import digest, seed_for


@dataclass(frozen=True)
class Model:
    name: str
    pretrained: bool | str = True
    """True downloads the backbones' weights; a folder holds them; false starts at random."""
    init: str | None = None
    """A checkpoint to fine-tune."""
    labels: LabelScale = "unit"


def model_options(config: Config) -> Model:
    return Model(**checked_arguments(Model, given(config["model"]), "model"))


def fitted_to(config: Config, manifest: Manifest) -> Config:
    """With what the label table decides: the use of references, and the scores to learn."""
    config = with_design(config)
    network, sampler = dict(config["network"]), dict(config["sampler"])
    has_reference = manifest.rows["reference"] != ""
    if sampler.get("reference", False) is None:
        sampler["reference"] = bool(has_reference.any())
    if sampler.get("reference") and not has_reference.all():
        rows = [f"row {row}" for row in sorted(manifest.rows["row"][~has_reference])]
        title = f"{manifest.source}: rows with no reference"
        raise GsiqaError(f"{listing(title, rows)}\nsampler.reference=false trains without any.")
    takes = registry.networks.complete(network)
    if "higher_is_better" in takes:
        network["higher_is_better"] = manifest.higher_is_better
    if further := list(manifest.labels())[1:]:
        if "further_scores" not in takes:
            name = config["model"]["name"]
            raise GsiqaError(
                f"{name} learns one score. To learn data.scores too, its network takes "
                "`further_scores` and returns gsiqa.Output.from_columns(scores, further_scores)."
            )
        network["further_scores"] = further
    return config | {"network": network, "sampler": sampler}


def starting_network(config: Config) -> nn.Module:
    model = model_options(config)
    torch.manual_seed(seed_for("weights", config["seed"]))
    network = registry.networks.build(config["network"])
    if model.init and model.init != SHIPPED:
        start = checkpoint.read(Path(model.init))
        start.initialise(network, config["network"].get("further_scores", ()))
    elif model.pretrained or model.init:
        # The first rank downloads. The others then find the files, if they share its disk.
        distributed.on_first_rank(lambda: load_pretrained(network, model))
        distributed.on_every_rank(
            lambda: load_pretrained(network, model) if distributed.rank() else None
        )
    if model.init == SHIPPED:
        shipped.load_learned(network, shipped.path_of(SHIPPED))
    return network


def load_pretrained(network: nn.Module, model: Model) -> None:
    store = WeightStore(Path(model.pretrained) if isinstance(model.pretrained, str) else None)
    for backbone in backbones_of(network):
        backbone.load_pretrained(store)


def bare_card(config: Config, preparation: Preparation, maps: dict[str, ScoreMap]) -> Card:
    return Card(
        name=config["model"]["name"],
        recipe=config["recipe"],
        network=registry.networks.complete(config["network"]),
        sampler=registry.samplers.complete(config["sampler"]),
        preparation=preparation,
        maps=maps,
    )


def training_card(
    config: Config,
    manifest: Manifest,
    partitions: pd.Series,
    preparation: Preparation,
    precision: str,
) -> Card:
    model, rows = model_options(config), manifest.rows
    labels = manifest.where(partitions == "train").labels()
    for name, values in labels.items():
        if len(set(values)) < 2:
            raise GsiqaError(
                f"The {len(values)} training rows of {manifest.source} have fewer than two "
                f"different {f'{name} ' * (name != 'score')}scores, so there is nothing to learn."
            )
    seen, notes = Seen(), []
    if model.init:
        start = starting_card(model.init)
        seen, notes = start.seen, list(start.notes)
    elif not model.pretrained:
        notes.append(f"{model.name} started from random weights (model.pretrained=false).")
    if manifest.computed_labels:
        notes.append(f"{model.name} learned from labels that are {COMPUTED}.")
    training = Training(
        config=without_machine(config),
        data_digest=data_digest(manifest, partitions),
        partitions={
            name: rows["id"][partitions == name].map(stored_id).tolist() for name in PARTITIONS
        },
        versions={name: version(name) for name in ("gsiqa", "torch", "timm", "pytorch-lightning")},
    )
    maps = {name: ScoreMap.for_labels(values, model.labels) for name, values in labels.items()}
    return bare_card(config, preparation, maps).model_copy(
        update={
            "higher_is_better": manifest.higher_is_better,
            "precision": precision,
            "notes": list(dict.fromkeys(notes)),
            "seen": seen.adding(rows[partitions.isin(["train", "val"])]),
            "training": training,
        }
    )


def data_digest(manifest: Manifest, partitions: pd.Series) -> str:
    labels = (label for values in manifest.labels().values() for label in values.tolist())
    return digest(*manifest.rows["id"], *labels, *partitions)
