"""The `trainer` section: Lightning's arguments, and the devices and ranks that they mean."""

import inspect
import os
import sys
from dataclasses import dataclass
from typing import Any

lazy import torch
lazy from pytorch_lightning import Trainer
lazy from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
lazy from pytorch_lightning.strategies import DDPStrategy
lazy from pytorch_lightning.utilities.exceptions import MisconfigurationException

from gsiqa.errors import GsiqaError, unknown
from gsiqa.runs.config import Config, given
from gsiqa.runtime.cluster import launched_by_cluster
from gsiqa.runtime.hardware import Precision, default_device, resolved
from gsiqa.runtime.progress import set_voice
from gsiqa.runtime.seeds import digest
lazy from gsiqa.runtime import distributed
lazy from gsiqa.training.sync_norms import SyncNorms

PRECISIONS: dict[str, Precision] = {
    "auto": "auto",
    **dict.fromkeys(("32", "32-true"), "32-true"),
    **dict.fromkeys(("bf16", "bf16-mixed"), "bf16-mixed"),
    **dict.fromkeys(("16", "16-mixed"), "16-mixed"),
}
STRATEGIES = ("auto", "ddp", "ddp_spawn", "ddp_find_unused_parameters_true")
OURS = {
    "logger": "choose one with logger=NAME",
    "callbacks": "use callbacks=NAME",
    "plugins": "the cluster is detected",
    "default_root_dir": "use output_dir",
    "enable_checkpointing": "the test needs best.ckpt",
    "use_distributed_sampler": "rows are already shared out between ranks",
    "val_check_interval": "use trainer.check_val_every_n_epoch, or shorter epochs by data.repeats",
}
"""Trainer arguments that cannot be set, and why."""


@dataclass(frozen=True)
class Machine:
    arguments: Config

    def __post_init__(self) -> None:
        for key in given(self.arguments):
            if key in OURS:
                raise GsiqaError(f"trainer.{key} cannot be set: {OURS[key]}.")
        for key, choices in (("precision", PRECISIONS), ("strategy", STRATEGIES)):
            if (value := str(self.arguments.get(key) or "auto")) not in choices:
                raise unknown(f"trainer.{key}", value, choices)

    @property
    def precision(self) -> Precision:
        return PRECISIONS[str(self.arguments.get("precision") or "auto")]

    @property
    def shows_steps(self) -> bool:
        """Lightning's bar redraws at every step, which is too often for a log file."""
        chosen = self.arguments.get("enable_progress_bar")
        return sys.stdout.isatty() or "ipykernel" in sys.modules if chosen is None else chosen

    @property
    def may_need_ranks(self) -> bool:
        return any((self.arguments.get(key) or 1) != 1 for key in ("devices", "num_nodes"))

    @property
    def is_one_cpu(self) -> bool:
        """Such a run can evaluate without Lightning, whose import takes seconds."""
        return self._accelerator == "cpu" and not self.may_need_ranks and not _is_rank()

    @property
    def _accelerator(self) -> str:
        chosen = self.arguments.get("accelerator") or "auto"
        return default_device().type if chosen == "auto" else chosen

    def trainer(self, find_unused_parameters: bool = False, **ours: Any) -> Trainer:

        for key in given(self.arguments):
            if key not in (options := inspect.signature(Trainer).parameters):
                raise unknown("trainer option", key, options)
        try:
            hardware = self._hardware(find_unused_parameters)
            device = Trainer(**self._hardware(False), barebones=True).strategy.root_device
            hardware["plugins"] += ours.pop("plugins", [])
            arguments: Config = {"logger": False, "enable_model_summary": False}
            arguments |= given(self.arguments) | {"enable_progress_bar": False}
            arguments |= hardware | ours | {"precision": resolved(self.precision, device)}
            if arguments.get("sync_batchnorm"):
                if device.type == "cpu" and _is_rank():
                    raise GsiqaError("trainer.sync_batchnorm=true needs GPUs.")
                arguments["plugins"].append(SyncNorms())
            return Trainer(**arguments, use_distributed_sampler=False)
        except (MisconfigurationException, ValueError, TypeError) as error:
            raise GsiqaError(f"trainer: {error}") from error

    def connect(self, config: Config) -> tuple[torch.device, int]:
        """Join the other ranks. Gives this one's device, and the number of ranks on this node."""
        device, processes = torch.device("cpu"), 1
        if not self.is_one_cpu:
            trainer = self.trainer()
            trainer.strategy.setup_environment()
            device, processes = trainer.strategy.root_device, trainer.num_devices
        if len(set(distributed.gather(digest(config)))) > 1:
            raise GsiqaError("The ranks were given different settings. Use one command for all.")
        set_voice(distributed.rank() == 0, self.arguments.get("enable_progress_bar") is not False)
        return device, processes

    def _hardware(self, find_unused_parameters: bool) -> Config:

        hardware: Config = {
            "accelerator": self._accelerator,
            "devices": self.arguments.get("devices") or 1,
            "num_nodes": self.arguments.get("num_nodes") or 1,
            "strategy": "auto",
            "plugins": [_environment()],
        }
        if _is_rank():
            asked = self.arguments.get("strategy") == STRATEGIES[-1]
            hardware["strategy"] = DDPStrategy(
                find_unused_parameters=find_unused_parameters or asked,
                gradient_as_bucket_view=True,
            )
        return hardware


def _environment() -> ClusterEnvironment:
    """Named outright: Lightning would not see SLURM in a job called `bash` or `interactive`."""
    if not launched_by_cluster():
        return LightningEnvironment()
    # Requeueing would start the command anew, in a folder that is no longer empty.
    return (
        TorchElasticEnvironment() if TorchElasticEnvironment.detect() else SLURMEnvironment(False)
    )


def _is_rank() -> bool:
    return launched_by_cluster() or "LOCAL_RANK" in os.environ
