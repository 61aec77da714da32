"""Write a checkpoint, and rebuild a model from one with no configuration and no download."""

from collections.abc import Sequence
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

    def initialise(self, network: nn.Module, further_scores: Sequence[str] = ()) -> None:
        """Give these weights to a network to be fine-tuned, which may learn other scores.

        A score that the checkpoint lacks starts as a copy of its main score.
        """
        weights, own = dict(self.weights), network.state_dict()
        known = ["score", *self.card.network.get("further_scores", ())]
        if known[1:] != list(further_scores):
            order = [known.index(n) if n in known else 0 for n in ("score", *further_scores)]
            # The weights that belong to one score each are those that grow with one more.
            with torch.random.fork_rng(devices=[]):
                wider = registry.networks.build(self.card.network | {"further_scores": known})
            for name, wide in wider.state_dict().items():
                if name not in weights or weights[name].shape != wide.shape:
                    chosen = _for_scores(weights.pop(name, None), wide.shape, len(known), order)
                    if name in own:
                        weights[name] = own[name] if chosen is None else chosen
        load_exactly(network, weights, self.path)


def _for_scores(
    weight: Tensor | None, wider: torch.Size, count: int, order: list[int]
) -> Tensor | None:
    """Its blocks in this order. None unless one axis holds a block for each of `count` scores."""
    for axis, size in enumerate(() if weight is None else weight.shape):
        if weight is not None and size * (count + 1) == wider[axis] * count:
            blocks = weight.chunk(count, axis)
            return torch.cat([blocks[index] for index in order], axis)
    return None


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
