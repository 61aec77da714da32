"""Write a checkpoint, and rebuild a model from one with no configuration and no download."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from gsiqa import registry
from gsiqa.backbones.weights import read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.io.files import atomic_write
from gsiqa.models.card import Card, parse_card

CARD, WEIGHTS = "gsiqa_card", "gsiqa_weights"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    card: Card
    weights: dict[str, Tensor]
    resumable: bool

    def network(self) -> nn.Module:
        # Building draws random weights, which must not move the caller's stream.
        with torch.random.fork_rng(devices=[]):
            network = registry.networks.build(self.card.network)
        load_exactly(network, self.weights, self.path)
        return network.eval()


def contents(card: Card, network: nn.Module) -> dict[str, Any]:
    """What is enough to score with. `last.ckpt` holds Lightning's state beside it."""
    return {CARD: card.model_dump_json(), WEIGHTS: network.state_dict()}


def save(path: Path, content: dict[str, Any]) -> None:
    with atomic_write(path) as file:
        try:
            torch.save(content, file)
        except RuntimeError as error:
            # torch hides the system's reason, such as a full disk, behind its own complaint.
            raise error.__context__ or error from None


def read(path: Path) -> Checkpoint:
    if path.is_dir():
        raise GsiqaError(f"{path} is a folder. Name a checkpoint in it, such as best.ckpt.")
    content = read_tensors(path)
    if not isinstance(content, dict) or not {CARD, WEIGHTS} <= content.keys():
        raise GsiqaError(
            f"{path} is not a gsiqa checkpoint. For an authors' file, run "
            "`gsiqa import-weights MODEL FILE --out CKPT` first."
        )
    card = parse_card(content[CARD], path)
    return Checkpoint(path, card, content[WEIGHTS], resumable="optimizer_states" in content)


def load_exactly(network: nn.Module, weights: dict[str, Tensor], origin: Path) -> None:
    own = network.state_dict()
    # BatchNorm's counters are absent from older files, and change no output.
    weights = {n: t for n, t in own.items() if n.endswith("num_batches_tracked")} | weights
    faults = {
        "missing": [name for name in own if name not in weights],
        "unexpected": [name for name in weights if name not in own],
        "of another shape": [n for n in own if n in weights and weights[n].shape != own[n].shape],
    }
    found = [
        f"{len(names)} {fault}, such as {names[0]}" for fault, names in faults.items() if names
    ]
    if found:
        raise GsiqaError(
            f"The weights in {origin} do not fit {type(network).__name__}: {'; '.join(found)}."
        )
    network.load_state_dict(weights)
