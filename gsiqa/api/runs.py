"""Train and evaluate from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
lazy from pytorch_lightning import Callback
lazy from pytorch_lightning.loggers import Logger

from gsiqa import registry
from gsiqa.api.scoring import load
from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.io.files import cache_root, write_text
from gsiqa.io.tables.write import read_csv
from gsiqa.runs import eval_job
from gsiqa.runs.config import compose_job, is_group, model_names
from gsiqa.runs.ranks import launch
from gsiqa.runs.request import Job, Request
from gsiqa.runs.resume import BEST, resumed
from gsiqa.runtime.process import quiet_libraries
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.by_name import Source
lazy from gsiqa.runs import train_job

type PathLike = str | os.PathLike[str]

TEXT = ("id", "scene", "subset", "method", "view", "level", "scorer", "note")


@dataclass(frozen=True)
class Run:
    """A finished training run or evaluation.

    Attributes:
        folder: Where its checkpoints, tables and `report.html` are.
        metrics: `metrics.csv`: a row for each scorer and subset.
        predictions: `predictions.csv`: a row for each test stimulus.
        source: What `scorer` loads: the best checkpoint, or an evaluation's first scorer.
    """

    folder: Path
    metrics: pd.DataFrame
    predictions: pd.DataFrame
    source: Source

    @cached_property
    def scorer(self) -> Scorer:
        return load(self.source)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"


def train(
    model: str | Callable[..., Any] | None = None,
    data: str | None = None,
    *,
    labels: PathLike | pd.DataFrame | None = None,
    overrides: Mapping[str, Any] | None = None,
    callbacks: Sequence[Callback] = (),
    logger: Logger | Sequence[Logger] = (),
    config_dir: PathLike | None = None,
) -> Run:
    """Train a model, test it on unseen scenes and write a report, as `train.py` does.

    Args:
        model: A name from `gsiqa list` or from `config_dir`; or your own network, as its class
            or its registered name, which gets the recipe in `conf/model/own.yaml`.
        data: `demo`, `table`, `ieval15k`, `vbench` or your own. By default `table` where there
            are labels, and else `demo`.
        labels: A label table. A DataFrame's paths start from `data.root` or the working folder.
        overrides: Any keys of `train.py`, such as `{"recipe": "quick", "optim.lr": 1e-4}` or
            `{"resume": folder}`.
        callbacks: Lightning's or your own. They can monitor `val_srcc`, `val_plcc`, `train_loss`.
        logger: Lightning loggers, which are written to beside the configured one.
        config_dir: A folder of your own configuration, as `--config-dir`.

    Example:
        >>> import gsiqa
        >>> quick = {"recipe": "quick", "model.pretrained": False, "trainer.max_steps": 2}
        >>> run = gsiqa.train("hyperiqa", labels="study/labels.csv", overrides=quick)
        Model:  hyperiqa, quick recipe...
        >>> list(run.predictions)
        ['id', 'scene', 'subset', 'mos', 'hyperiqa']
    """
    values = dict(overrides or {})
    if callable(model):
        model = _registered_name(model)
    has_recipe = model in model_names() or (
        config_dir is not None and Path(config_dir, "model", f"{model}.yaml").exists()
    )
    if model and not has_recipe and model in registry.networks.names():
        values = {"model": "own", "model.name": model} | values
    elif model:
        values = {"model": model} | values
    request = _request("train", data, labels, values, config_dir)
    loggers = list(logger) if isinstance(logger, Sequence) else [logger]
    folder = _launched(
        train_job.run, replace(resumed(request), callbacks=callbacks, loggers=loggers)
    )
    return _run(folder, folder / BEST)


def evaluate(
    scorers: Source | Sequence[Source],
    labels: PathLike | pd.DataFrame | None = None,
    *,
    data: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    config_dir: PathLike | None = None,
) -> Run:
    """Score a rated data set, set the scores against its labels and write a report, as `eval.py`.

    A checkpoint is tested on the test rows of its own table, and on every row of any other.
    Without a checkpoint every row counts. `overrides={"split": "scene"}` chooses otherwise.

    Args:
        scorers: Names from `gsiqa list`, checkpoints, saved fusions or loaded scorers.
        labels: A label table. Without it and `data`, the first checkpoint's own data.
        data: As for `train`.
        overrides: Any keys of `eval.py`.
        config_dir: As for `train`.

    Example:
        >>> import gsiqa
        >>> run = gsiqa.evaluate(["psnr", "ssim"], labels="study/labels.csv")
        Data:...
        >>> run.metrics.query("subset == 'all'")["scorer"].tolist()
        ['psnr', 'ssim']
    """
    sources = [scorers] if isinstance(scorers, str | os.PathLike | Scorer) else list(scorers)
    values = dict(overrides or {})
    names = [each.info.name if isinstance(each, Scorer) else str(each) for each in sources]
    learned = any(hasattr(each, "card") or str(each).endswith(".ckpt") for each in sources)
    if not learned and not any(key.startswith("split") for key in values):
        values["split"] = "none"
    request = _request("eval", data, labels, values | {"scorers": names}, config_dir)
    return _run(_launched(eval_job.run, replace(request, scorers=sources)), sources[0])


def _request(
    job: str,
    data: str | None,
    labels: PathLike | pd.DataFrame | None,
    values: dict[str, Any],
    config_dir: PathLike | None,
) -> Request:
    if isinstance(table := values.get("data.labels", labels), pd.DataFrame):
        values = {"data.root": Path.cwd()} | values | {"data.labels": _stored(table)}
    elif table is not None:
        values["data.labels"] = table
    has_own = "resume" in values or (job == "eval" and labels is None)
    if data or (table is not None and not has_own):
        values["data"] = data or values.get("data", "table")
    values = {key: _plain(value) for key, value in values.items()}
    groups = {k: v for k, v in values.items() if is_group(k) and not isinstance(v, dict)}
    choices = [f"{key}={_choice(value)}" for key, value in groups.items()]
    own = None if config_dir is None else Path(config_dir).expanduser()
    config = compose_job(job, choices, {k: v for k, v in values.items() if k not in groups}, own)
    return Request(
        config, tuple(f"+{key}" if key.startswith("trainer.") else key for key in values)
    )


def _choice(value: object) -> str:
    return f"[{','.join(value)}]" if isinstance(value, list) else str(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if hasattr(value, "item") else value  # NumPy's numbers


def _registered_name(network: Callable[..., Any]) -> str:
    if not hasattr(network, "__name__"):
        raise GsiqaError(
            "Give the network's class, not an instance, so that its checkpoint can build it again. "
            'Its arguments go in overrides, as in {"network.width": 16}.'
        )
    known = (name for name, each in registry.networks.registered.items() if each is network)
    name = next(known, network.__name__)
    registry.networks.register(name, network)
    return name


def _stored(labels: pd.DataFrame) -> Path:
    """As a file, so that the run can be resumed and evaluated again, from any process."""
    text = labels.to_csv(index=any(labels.index.names))
    path = cache_root() / "labels" / f"DataFrame_{digest(text)[:12]}.csv"
    write_text(path, text)
    return path


def _launched(job: Job, request: Request) -> Path:
    with quiet_libraries():
        return launch(job, request).absolute()


def _run(folder: Path, source: Source) -> Run:
    def table(name: str) -> pd.DataFrame:
        header = pd.read_csv(folder / name, nrows=0)
        return read_csv(folder / name, [column for column in TEXT if column in header])

    return Run(folder, table(run_files.METRICS), table(run_files.PREDICTIONS), source)
