"""`resume=`: the interrupted run's own configuration, with the few changes that are allowed."""

from dataclasses import replace
from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.io import run_files
from gsiqa.runs.config import Config
from gsiqa.runs.request import Request
from gsiqa.runs.stored_config import CODE, local_config, with_machine
lazy from gsiqa.models import checkpoint

BEST, LAST = "best.ckpt", "last.ckpt"
MAY_CHANGE = ("trainer", "save_minutes", *CODE)
MAY_CHANGE_IN_DATA = ("workers", "cache_gb", "reader", "root", "labels")
HARDWARE = ("accelerator", "devices", "num_nodes", "strategy")


def resumed(request: Request) -> Request:
    """The request as it is, if it asks for no resuming."""
    if not request.config.get("resume"):
        return request
    named = Path(request.config["resume"]).expanduser()
    last = named / LAST if named.is_dir() else named
    if last.name != LAST:
        raise GsiqaError(
            f"resume={named}: only a run's {LAST} holds the optimiser's state. "
            f"model.init={named} starts a new run from its weights."
        )
    config = _own_config(last)
    for key in request.overridden:
        group, _, name = key.partition(".")
        if key == "trainer":
            config["trainer"] |= {name: request.config["trainer"][name] for name in HARDWARE}
        elif group in MAY_CHANGE or (group == "data" and name in MAY_CHANGE_IN_DATA):
            if name := name.partition(".")[0]:
                config[group][name] = request.config[group].get(name)
            else:
                config[group] = request.config[group]
        elif key != "resume":
            allowed = [*MAY_CHANGE, *(f"data.{name}" for name in MAY_CHANGE_IN_DATA)]
            raise GsiqaError(
                f"A resumed run keeps its own settings, so leave out {key}. "
                f"Only these may change: {', '.join(allowed)}."
            )
    if lost := [name for name, options in config["callbacks"].items() if options == {}]:
        raise GsiqaError(
            f"The run had callbacks ({', '.join(lost)}), which only its {run_files.CONFIG} "
            f"describes. Put that beside {last}, or give callbacks= again."
        )
    return replace(request, config=config | {"resume": str(last), "output_dir": str(last.parent)})


def _own_config(last: Path) -> Config:
    local = local_config(last.parent)
    no_code: Config = {"plugins": [], "callbacks": {}, "logger": {"name": "csv"}}
    if not last.exists():
        if not local or run_files.finished(last.parent):
            raise GsiqaError(f"There is nothing to resume: {last} does not exist.")
        return no_code | local  # Stopped before its first save: starting again gives the same run.
    saved = checkpoint.read(last)
    if not (saved.resumable and saved.card.training):
        raise GsiqaError(f"{last} holds no training state. Use it with model.init={last}.")
    stored = with_machine(saved.card.training.config, last.parent)
    # A checkpoint can say that there were callbacks, and never what code to run.
    no_code["callbacks"] = {name: {} for name in stored.get("callbacks", ())}
    return stored | {key: local.get(key, none) for key, none in no_code.items()}
