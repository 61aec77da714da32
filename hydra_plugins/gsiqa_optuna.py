"""The sweeper behind `sweep=optuna`. Hydra loads sweepers from this namespace only.

Every Hydra program on the machine imports this file, so the work is in `gsiqa.cli.optuna_study`.
"""

from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

lazy from gsiqa.cli.optuna_study import run_study


class StudySweeper(Sweeper):
    def __init__(self, **options: Any) -> None:
        self.options = options

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.config, self.hydra_context = config, hydra_context
        self.launcher = Plugins.instance().instantiate_launcher(
            hydra_context=hydra_context, task_function=task_function, config=config
        )

    def sweep(self, arguments: list[str]) -> None:

        run_study(self, arguments, **self.options)
