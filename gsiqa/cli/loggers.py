"""Where curves and results go, besides the run folder. The default sends nothing anywhere."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger

from gsiqa import distributed
from gsiqa.cli.config import Config, given
from gsiqa.errors import GsiqaError, unknown
from gsiqa.evaluation import Results
from gsiqa.files import write_text
from gsiqa.manifest import COMPUTED
from gsiqa.report.figures import as_pixels
from gsiqa.tables.write import as_text

LOGGERS = ("csv", "tensorboard", "wandb")


@dataclass(frozen=True)
class Tracker:
    logger: Logger

    def add_results(self, results: Results, plots: Mapping[str, Figure]) -> None:
        figures = {
            f"test/{row['scorer']}/{row['subset']}/{name}": row[name]
            for row in results.metrics.to_dict("records")
            for name in ("srcc", "plcc", "krcc")
        }
        if isinstance(self.logger, WandbLogger):
            import wandb

            table = wandb.Table(dataframe=results.metrics)
            images = {title: wandb.Image(as_pixels(plot)) for title, plot in plots.items()}
            if results.manifest.computed_labels:
                self.logger.experiment.summary["labels"] = COMPUTED
            self.logger.experiment.log({"results": table, **images, **figures})
        elif isinstance(self.logger, TensorBoardLogger):
            self.logger.log_metrics(figures, step=0)
            self.logger.experiment.add_text("results", f"```\n{as_text(results.metrics)}\n```")
            for title, plot in plots.items():
                self.logger.experiment.add_image(title, as_pixels(plot), dataformats="HWC")


def check_logger(options: Config) -> None:
    name = options["name"]
    if name not in LOGGERS:
        raise unknown("logger", name, LOGGERS)
    if name != "csv" and find_spec(name) is None:
        raise GsiqaError(f"logger={name} needs the {name} package: pip install {name}")


@contextmanager
def tracking(config: Config, folder: Path, sweep: str | None) -> Iterator[Tracker]:
    """A logger that is closed with its run, so that the trials of a sweep never share one."""
    check_logger(config["logger"])
    options = given(config["logger"])
    name = options.pop("name")
    logger: Logger
    if name == "wandb":
        logger = _wandb(folder, sweep, options)
    else:
        logger = (CSVLogger if name == "csv" else TensorBoardLogger)(folder, name="logs")
    exit_code = 1
    try:
        if isinstance(logger, WandbLogger):
            distributed.on_first_rank(lambda: _start_wandb(logger, config))
        yield Tracker(logger)
        exit_code = 0
    finally:
        if isinstance(logger, WandbLogger):
            import wandb

            wandb.finish(exit_code)
        elif isinstance(logger, TensorBoardLogger):
            logger.finalize("failed" if exit_code else "success")


def _wandb(folder: Path, sweep: str | None, options: dict[str, Any]) -> WandbLogger:
    identity = distributed.on_first_rank(lambda: _wandb_id(folder / ".wandb_id"))
    name = f"{sweep}/{folder.name}" if sweep else folder.name
    options = {"name": name, "group": sweep, "id": identity} | options
    return WandbLogger(**options, save_dir=folder)


def _wandb_id(path: Path) -> str:
    """Kept in the run folder, so that after `resume=` the curves go on in one run."""
    if not path.exists():
        write_text(path, uuid.uuid4().hex[:16])
    return path.read_text()


def _start_wandb(logger: WandbLogger, config: Config) -> None:
    import wandb

    try:
        logger.log_hyperparams(config)
    except wandb.Error as error:
        raise GsiqaError(
            f"wandb could not start: {error} WANDB_MODE=offline logs to disk."
        ) from error
