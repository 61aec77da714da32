"""The training state of an older `last.ckpt`, as today's callbacks keep it."""

from typing import Any

import torch

from gsiqa.models.card import Card, best_epoch
from gsiqa.models.checkpoint import CARD
from gsiqa.training.callbacks import early_stopping
from gsiqa.training.module import STATE_VERSION


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept the average in the module, and told patience from the history."""
    if STATE_VERSION in content:
        return content
    callbacks, state, step = content["callbacks"], content["state_dict"], content["global_step"]
    callbacks["History"] = callbacks.pop("Recorder")
    if averaged := [name for name in state if name.startswith("average.")]:
        average = {name.replace("average", "network", 1): state.pop(name) for name in averaged}
        content |= {"current_model_state": state, "state_dict": state | average}
        content["averaging_state"] = {"n_averaged": torch.tensor(step)}
        callbacks["WeightAveraging"] = {"latest_update_step": step}
    training = Card.model_validate_json(content[CARD]).training
    assert training is not None
    if (patience := training.config["optim"]["patience"]) and (history := training.history):
        stopper, best = early_stopping(patience), best_epoch(history)
        waited = sum(epoch.val_srcc is not None for epoch in history[best.epoch :])
        callbacks[stopper.state_key] = stopper.state_dict() | {
            "wait_count": waited,
            "best_score": torch.tensor(-2.0 if best.val_srcc is None else best.val_srcc),
            "stopping_reason": 3 * (waited >= patience),  # Lightning's number for lost patience
        }
    return content
