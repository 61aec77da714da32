"""Where curves and results go, besides the run folder. The default sends nothing anywhere."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
lazy import wandb
lazy from pytorch_lightning.loggers import CSVLogger, TensorBoardLogger, WandbLogger

from gsiqa.runtime import distributed
from gsiqa.runs.config import Config
from gsiqa.runs.config import given
from gsiqa.errors import GsiqaError, require_extra, unknown
from gsiqa.analysis.evaluation import Results
from gsiqa.io.files import write_text
from gsiqa.manifest import COMPUTED
from gsiqa.report.figures import as_pixels
from gsiqa.io.tables.write import as_text


class Tracker:
    """Curves as CSV. The results are in the run folder already, so evaluation needs no logger."""

    def __init__(self, config: Config, folder: Path, sweep: str | None) -> None:
        self.config, self.folder, self.sweep = config, folder, sweep

    @cached_property
    def logger(self) -> Any:

        return CSVLogger(self.folder, name="logs")

    def start(self) -> None: ...

    def add_results(self, results: Results, plots: Mapping[str, Figure]) -> None: ...

    def close(self, failed: bool) -> None: ...


class _TensorBoard(Tracker):
    def start(self) -> None:

        self.logger = TensorBoardLogger(self.folder, name="logs")

    def add_results(self, results: Results, plots: Mapping[str, Figure]) -> None:
        self.logger.log_metrics(_figures(results), step=0)
        self.logger.experiment.add_text("results", f"```\n{as_text(results.metrics)}\n```")
        for title, plot in plots.items():
            self.logger.experiment.add_image(title, as_pixels(plot), dataformats="HWC")

    def close(self, failed: bool) -> None:
        self.logger.finalize("failed" if failed else "success")


class _Wandb(Tracker):
    def start(self) -> None:

        name = f"{self.sweep}/{self.folder.name}" if self.sweep else self.folder.name
        ours: Config = {
            "name": name,
            "group": self.sweep,
            "id": distributed.on_first_rank(self._identity),
        }
        chosen = given(self.config["logger"] | {"name": None})
        self.logger = WandbLogger(**ours | chosen, save_dir=self.folder)
        distributed.on_first_rank(self._connect)

    def add_results(self, results: Results, plots: Mapping[str, Figure]) -> None:

        table = wandb.Table(dataframe=results.metrics)
        images = {title: wandb.Image(as_pixels(plot)) for title, plot in plots.items()}
        if results.manifest.computed_labels:
            self.logger.experiment.summary["labels"] = COMPUTED
        self.logger.experiment.log({"results": table, **images, **_figures(results)})

    def close(self, failed: bool) -> None:

        wandb.finish(int(failed))

    def _identity(self) -> str:
        """Kept in the run folder, so that after `resume=` the curves go on in one run."""
        if not (path := self.folder / ".wandb_id").exists():
            write_text(path, uuid.uuid4().hex[:16])
        return path.read_text()

    def _connect(self) -> None:

        try:
            self.logger.log_hyperparams(self.config)
        except wandb.Error as error:
            raise GsiqaError(
                f"wandb could not start: {error} WANDB_MODE=offline logs to disk."
            ) from error


_TRACKERS = {"csv": Tracker, "tensorboard": _TensorBoard, "wandb": _Wandb}


def check_logger(options: Config) -> None:
    name = options["name"]
    if name not in _TRACKERS:
        raise unknown("logger", name, _TRACKERS)
    if name != "csv":
        require_extra(name, f"logger={name}", name)


@contextmanager
def tracking(config: Config, folder: Path, sweep: str | None) -> Iterator[Tracker]:
    """A logger that is closed with its run, so that the trials of a sweep never share one."""
    check_logger(config["logger"])
    tracker, failed = _TRACKERS[config["logger"]["name"]](config, folder, sweep), True
    try:
        tracker.start()
        yield tracker
        failed = False
    finally:
        tracker.close(failed)


def _figures(results: Results) -> dict[str, float]:
    return {
        f"test/{row['scorer']}/{row['subset']}/{name}": row[name]
        for row in results.metrics.to_dict("records")
        for name in ("srcc", "plcc", "krcc")
    }
