"""Write the pages of the reference that follow from the code: `make docs`."""

import inspect
import os
import re
from annotationlib import Format
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import gsiqa
from gsiqa import registry
from gsiqa.cli.commands import COMMANDS
from gsiqa.cli.main import command
from gsiqa.cli.parser import parser_of
from gsiqa.runs.config import conf_dir

FOLDER = Path(__file__).with_name("reference")
GROUPS = ("data", "split", "trainer", "logger", "callbacks")
SCORER_METHODS = ("__call__", "batch", "parts", "quality_map")


def commands() -> Iterator[str]:
    yield "# Commands\n\nEach command's `--help`."
    for name in COMMANDS:
        with mock.patch.dict(os.environ, COLUMNS="100", PYTHON_COLORS="0"):
            text = parser_of(name, command(name))[0].format_help()
        yield f"## gsiqa {name}\n\n```text\n{text}```"


def configuration() -> Iterator[str]:
    yield (
        "# Configuration keys\n\nThe defaults of `gsiqa-train` and `gsiqa-eval`. Set a key as in "
        "`optim.lr=1e-4`, and choose a group's file as in `split=paper`. A model's recipe, in "
        "`conf/model/` and `conf/recipes/quick/`, overrides these. `--cfg job` shows the result."
    )
    titles = {"common": "Both commands", "train": "gsiqa-train", "eval": "gsiqa-eval"}
    for name, title in titles.items():
        yield f"## {title}\n\n{_yaml(conf_dir() / f'{name}.yaml')}"
    for group in GROUPS:
        yield f"## {group}"
        for file in sorted((conf_dir() / group).glob("*.yaml")):
            yield f"`{group}={file.stem}`\n\n{_yaml(file)}"
    for kind in ("network", "sampler", "loss"):
        components = registry.KINDS[kind]
        yield f"## {kind}\n\nBy `{kind}.name`, with the keys that each takes."
        calls = (_call(name, components.get(name)) for name in components.built_in)
        yield "```text\n{}\n```".format("\n".join(calls))


def python() -> Iterator[str]:
    yield "# Python\n\nEverything that `import gsiqa` offers, as `help()` shows it."
    for name in gsiqa.__all__:
        yield f"## gsiqa.{name}"
        if (thing := getattr(gsiqa, name)) is gsiqa.Scorer:
            for method in SCORER_METHODS:
                call = f"scorer.{method}".removesuffix(".__call__")
                yield _described(call, getattr(thing, method))
        else:
            yield _described(name, thing)


def pages() -> dict[Path, str]:
    head = "<!-- Written by `make docs`. Change the code, and not this page. -->"
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join([head, *page()]) + "\n"
        for page in (commands, configuration, python)
    }


def _yaml(file: Path) -> str:
    """Without what only Hydra reads."""
    text = re.sub(r"^(# @package.*|(defaults|hydra):(\n .*)*)\n", "", file.read_text(), flags=re.M)
    return f"```yaml\n{text.strip()}\n```"


def _call(name: str, thing: Any) -> str:
    if isinstance(thing, type) and issubclass(thing, Exception):
        return name
    signature = inspect.signature(thing, annotation_format=Format.STRING)
    own = (each for each in signature.parameters.values() if each.name != "self")
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in own])
    return f"{name}{bare}"


def _described(name: str, thing: Any) -> str:
    return f"```text\n{_call(name, thing)}\n\n{inspect.getdoc(thing) or ''}\n```"


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
