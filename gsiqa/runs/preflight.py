"""What can be said and refused before torch is imported, which takes seconds."""

from pathlib import Path

from gsiqa.runs.config import Config, given
from gsiqa.runtime.cluster import is_first_task
from gsiqa.runtime.progress import announce
lazy from gsiqa import registry
lazy from gsiqa.runs import data
lazy from gsiqa.runs.machine import Machine
lazy from gsiqa.training.optim import Optim


def preflight(config: Config) -> None:
    if "model" in config:
        if is_first_task():
            announce({"Model": f"{config['model']['name']}, {config['recipe']} recipe"})
        registry.checked_arguments(Optim, given(config["optim"]), "optim")
        data.build_split(config["split"])
    Machine(config["trainer"])
    spec, _ = data.divide(config["data"])
    if spec.get("name") == "table" and not Path(spec.get("labels", "")).exists():
        registry.datasets.build(spec, "image")  # for its message
