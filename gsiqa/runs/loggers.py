"""Where curves and results go, besides the run folder. The default sends nothing anywhere."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
lazy import wandb
lazy from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger

from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.errors import GsiqaError, require_extra, unknown
from gsiqa.io.files import write_text
from gsiqa.io.tables.write import as_text
from gsiqa.manifest import COMPUTED
from gsiqa.registry import checked_arguments
from gsiqa.report.figures import as_pixels
from gsiqa.runs.config import Config, given, instantiated
from gsiqa.runs.request import Request
from gsiqa.runs.stored_config import without_machine
from gsiqa.runtime import distributed

BUILT_IN = ("csv", "tensorboard", "wandb")


def check_logger(options: Config) -> None:
    if "_target_" in options:
        return
    name, further = options.get("name"), given(options | {"name": None})
    if name not in BUILT_IN:
        raise unknown("logger", name, BUILT_IN)
    if name != "csv":
        require_extra(name, f"logger={name}", name)
    if further and name != "wandb":
        checked_arguments(
            CSVLogger if name == "csv" else TensorBoardLogger, further | {"save_dir": "."}, "logger"
        )


@contextmanager
def opened(request: Request, config: Config, folder: Path, curves: bool) -> Iterator[list[Logger]]:
    """Loggers that are closed with their run, so that the trials of a sweep never share one."""
    loggers = list(request.loggers)
    # Without curves, the CSV logger would only repeat the run folder, and import Lightning for it.
    if curves or given(config["logger"]) != {"name": "csv"}:
        loggers.insert(0, _configured(config["logger"], folder, request.sweep))
    failed = True
    try:
        distributed.on_first_rank(lambda: _connect(loggers, config))
        yield loggers
        failed = False
    finally:
        for logger in loggers:
            logger.finalize("failed" if failed else "success")
            if isinstance(logger, WandbLogger) and logger not in request.loggers:
                wandb.finish(int(failed))


def log_results(
    loggers: Sequence[Logger], results: ScoreTable, plots: Mapping[str, Figure]
) -> None:
    figures = {
        f"test/{row['scorer']}/{row['subset']}/{name}": row[name]
        for row in results.metrics.to_dict("records")
        for name in ("srcc", "plcc", "krcc")
    }
    for logger in loggers:
        logger.log_metrics(figures, step=0)
        if isinstance(logger, TensorBoardLogger):
            logger.experiment.add_text("results", f"```\n{as_text(results.metrics)}\n```")
            for title, plot in plots.items():
                logger.experiment.add_image(title, as_pixels(plot), dataformats="HWC")
        elif isinstance(logger, WandbLogger):
            images = {title: wandb.Image(as_pixels(plot)) for title, plot in plots.items()}
            logger.experiment.log({"results": wandb.Table(dataframe=results.metrics), **images})
            if results.computed_labels:
                logger.experiment.summary["labels"] = COMPUTED


def _configured(options: Config, folder: Path, sweep: str | None) -> Logger:
    name = options.get("name")
    further: dict[str, Any] = given(options | {"name": None}) if name in BUILT_IN else options
    if "_target_" in options:
        return instantiated(further, "logger", Logger, save_dir=str(folder))
    if name != "wandb":
        kind = CSVLogger if name == "csv" else TensorBoardLogger
        place: Config = {"save_dir": folder, "name": "logs"}
        return kind(**place | further)
    ours: Config = {
        "name": f"{sweep}/{folder.name}" if sweep else folder.name,
        "group": sweep,
        "id": distributed.on_first_rank(lambda: _wandb_id(folder)),
        "save_dir": folder,
    }
    return WandbLogger(**ours | further)


def _wandb_id(folder: Path) -> str:
    """Kept in the run folder, so that after `resume=` the curves go on in one run."""
    if not (path := folder / ".wandb_id").exists():
        write_text(path, uuid.uuid4().hex[:16])
    return path.read_text()


def _connect(loggers: Sequence[Logger], config: Config) -> None:
    for logger in loggers:
        try:
            logger.log_hyperparams(without_machine(config))
        except Exception as error:
            hint = " WANDB_MODE=offline logs to disk." * isinstance(logger, WandbLogger)
            raise GsiqaError(f"{type(logger).__name__} could not start: {error}{hint}") from error
