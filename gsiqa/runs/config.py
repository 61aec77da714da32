"""Find `conf/`, and turn Hydra's configuration into plain values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import expanduser, lexists
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.errors import ConfigCompositionException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError

from gsiqa.errors import GsiqaError, suggestion, unknown

type Config = dict[str, Any]

_PATH_KEYS = ("data.labels", "data.root", "model.pretrained", "model.init")
_TEXT = re.compile(
    r"(\+*(?:data\.(?:labels|root|pattern|sheet|background|columns\.\w+)"
    r"|model\.(?:init|pretrained(?!=(?i:true|false)\b(?:,|$)))"
    r"|checkpoint|resume|output_dir|weights|endpoint|scorers(?!=\[)))=(?!['\"]|null$)(.+)",
    re.DOTALL,
)
_TEXTS = re.compile(r"(\+*(?:scorers|data\.scores))=\[([^'\"\[\]]+)\]")


def conf_dir() -> Path:
    """The wheel carries `conf/` inside the package; a checkout has it beside."""
    package = Path(__file__).resolve().parent.parent
    inside = package / "conf"
    return inside if (inside / "train.yaml").is_file() else package.parent / "conf"


def model_names() -> list[str]:
    return sorted(path.stem for path in (conf_dir() / "model").glob("*.yaml"))


def compose_recipe(model: str, overrides: Sequence[str] = ()) -> Config:
    """A model's paper recipe, outside a Hydra application."""
    if model not in model_names():
        raise unknown("model", model, model_names())
    return compose_job("train", [f"model={model}", "recipe=paper", *overrides])


def compose_job(name: str, overrides: Sequence[str]) -> Config:
    """What `train.py` or `eval.py` would make of these overrides."""
    with suggesting(), initialize_config_dir(str(conf_dir()), version_base="1.3"):
        return plain(compose(name, quoted(overrides)))


@contextmanager
def suggesting() -> Iterator[None]:
    """Hydra would list its search path for a mistyped name, and offer to add a mistyped key."""
    try:
        yield
    except MissingConfigException as error:
        if not error.options or not error.missing_cfg_file:
            raise
        group, _, name = error.missing_cfg_file.rpartition("/")
        raise unknown(group, name, error.options) from None
    except ConfigCompositionException as error:
        cause = error.__cause__
        if not isinstance(cause, ConfigAttributeError) or not isinstance(
            cause.parent_node, DictConfig
        ):
            raise
        hint = suggestion(cause.key, map(str, cause.parent_node))
        raise GsiqaError(
            f"Unknown option {cause.full_key}.{hint} To add one, put + before it."
        ) from None


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def quoted(arguments: Sequence[str], sweeping: bool = False) -> list[str]:
    """Quote paths, headers and patterns, whose brackets and accents are not in Hydra's grammar."""
    result = []
    for argument in arguments:
        if match := _TEXT.fullmatch(argument):
            key, value = match.groups()
            swept = sweeping and not key.endswith(("pattern", "output_dir"))
            argument = f"{key}={','.join(map(_quote, _items(value) if swept else [value]))}"
        elif match := _TEXTS.fullmatch(argument):
            items = (_quote(item.strip()) for item in _items(match[2]))
            argument = f"{match[1]}=[{','.join(items)}]"
        result.append(argument)
    return result


def _items(text: str) -> list[str]:
    """Split at the commas, except those in the path of something that exists."""
    parts, items = text.split(","), []
    while parts:
        joined = (",".join(parts[:count]) for count in range(len(parts), 1, -1))
        items.append(next((j for j in joined if lexists(expanduser(j.strip()))), parts[0]))  # noqa: PTH111
        del parts[: items[-1].count(",") + 1]
    return items


def _quote(text: str) -> str:
    # Hydra reads backslashes literally, except before a quote.
    escaped = re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), text)
    return f"'{escaped}'"


def plain(config: DictConfig) -> Config:
    """Resolved values, with paths made absolute so that they hold from any folder."""
    if missing := sorted(OmegaConf.missing_keys(config)):
        raise GsiqaError(f"This run needs {' and '.join(f'{key}=...' for key in missing)}")
    values = cast(Config, OmegaConf.to_container(config, resolve=True))
    for group, key in (dotted.split(".") for dotted in _PATH_KEYS):
        if isinstance(path := values.get(group, {}).get(key), str):
            values[group][key] = str(Path(path).expanduser().absolute())
    return values


def given(values: Config) -> Config:
    """Without the keys that are null, which stand in YAML only so that they can be set."""
    return {key: value for key, value in values.items() if value is not None}
