"""Weights that come with the package. A file holds what was learned, and no pretrained backbone.

A name's values never change: a later model gets a new name.
"""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from gsiqa import registry
from gsiqa.backbones.base import Backbone, backbones_of
from gsiqa.backbones.weights import WeightStore
from gsiqa.datasets.seen import Seen
from gsiqa.io.files import atomic_write
from gsiqa.models.card import Card, parse_card
from gsiqa.models.checkpoint import CARD, Checkpoint, load_exactly


def path_of(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.safetensors")


def card_in(path: Path) -> Card:
    with safe_open(path, "pt") as file:
        return parse_card(file.metadata()[CARD], path)


def network_in(path: Path, store: WeightStore) -> torch.nn.Module:
    # Building draws random weights, which must not move the caller's stream.
    with torch.random.fork_rng(devices=[]):
        network = registry.networks.build(card_in(path).network)
    for backbone in backbones_of(network):
        backbone.load_pretrained(store)
    load_learned(network, path)
    return network.eval()


def load_learned(network: torch.nn.Module, path: Path) -> None:
    load_exactly(network, _of_backbones(network) | load_file(path), path)


def pack(trained: Checkpoint, path: Path) -> None:
    """Write a checkpoint whose backbones were frozen as such a file."""
    network = trained.network()
    for module in network.modules():
        if callable(settle := getattr(module, "settle", None)):
            settle()
    pretrained = _of_backbones(network)
    own = {name: value for name, value in network.state_dict().items() if name not in pretrained}
    # A user's scene may share a name with one of these, and be another scene.
    card = trained.card.model_copy(update={"training": None, "seen": Seen()})
    with atomic_write(path) as file:
        file.write(save(own, {CARD: card.model_dump_json()}))


def _of_backbones(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    places = tuple(f"{n}." for n, module in network.named_modules() if isinstance(module, Backbone))
    return {name: value for name, value in network.state_dict().items() if name.startswith(places)}
