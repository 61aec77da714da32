"""Find `conf/`, and turn Hydra's configuration into plain values."""

import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os.path import expanduser, lexists
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import ConfigCompositionException, HydraException, MissingConfigException
from hydra.utils import get_object, instantiate
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, OmegaConfBaseException

from gsiqa.catalogue import SHIPPED
from gsiqa.errors import GsiqaError, suggestion, unknown

type Config = dict[str, Any]

_BOTH = {"output_dir", "plugins", "recipe", "data", "split", "trainer", "logger"}
_EVAL_KEYS = _BOTH | {"checkpoint", "scorers", "kind", "frames", "weights", "endpoint"}
_TRAIN_KEYS = _BOTH | {
    *("model", "network", "sampler", "loss", "optim", "published"),
    *("callbacks", "seed", "resume", "save_minutes"),
}
_PATH_KEYS = ("data.labels", "data.root", "data.weights", "model.pretrained", "model.init")
_TEXT = re.compile(
    r"(\+*(?:data\.(?:labels|root|teacher|weights|pattern|sheet|background|columns\.\w+)"
    r"|model\.(?:init|pretrained(?!=(?i:true|false)\b(?:,|$)))"
    r"|checkpoint|resume|output_dir|weights|endpoint|(?:scorers|plugins)(?!=\[)))=(?!['\"]|null$)(.+)",
    re.DOTALL,
)
_TEXTS = re.compile(r"(\+*(?:scorers|plugins|data\.scores))=\[([^'\"\[\]]+)\]")


def conf_dir() -> Path:
    """The wheel carries `conf/` inside the package; a checkout has it beside."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "conf"
    return inside if (inside / "train.yaml").is_file() else package.parent / "conf"


def model_names() -> list[str]:
    return sorted(path.stem for path in (conf_dir() / "model").glob("*.yaml") if path.stem != "own")


def compose_recipe(model: str, overrides: Sequence[str] = ()) -> Config:
    """A model's paper recipe, outside a Hydra application."""
    if model not in model_names():
        raise unknown("model", model, model_names())
    return compose_job("train", [f"model={model}", "recipe=paper", *overrides])


def compose_job(
    name: str, overrides: Sequence[str], values: Config | None = None, own: Path | None = None
) -> Config:
    """What `train.py` or `eval.py` would make of these overrides, then of `values` by dotted key.

    `own` is the user's folder of configuration, as `--config-dir` names it.
    """
    search = [f"hydra.searchpath=[{_quote(f'file://{own.absolute()}')}]"] if own else []
    # The caller may be a Hydra application itself.
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with suggesting(), initialize_config_dir(str(conf_dir()), version_base="1.3"):
            config = compose(name, [*quoted(overrides), *search])
            for key, value in (values or {}).items():
                OmegaConf.update(config, key, value, force_add=True)
            return plain(config, [own] if own else [])
    except (HydraException, OmegaConfBaseException) as error:
        raise GsiqaError(str(error)) from error
    finally:
        GlobalHydra.instance().hydra = callers


def is_group(key: str) -> bool:
    return (conf_dir() / key).is_dir()


def instantiated(options: Config, key: str, kind: type, **offered: Any) -> Any:
    """What a `_target_` of the user's own configuration names. `offered` fills what it lacks."""
    if not isinstance(options, dict) or "_target_" not in options:
        raise GsiqaError(f"{key} needs a _target_, the path of a class of {kind.__name__}.")
    try:
        takes = inspect.signature(get_object(options["_target_"])).parameters
        lacking = {name: value for name, value in offered.items() if name in takes}
        made = instantiate(lacking | options, _convert_="all")
    except (HydraException, ImportError, ValueError, TypeError) as error:
        raise GsiqaError(f"{key}: {str(error).split('full_key')[0]}") from error
    if not isinstance(made, kind):
        raise GsiqaError(
            f"{key}: {options['_target_']} is no {kind.__name__} of pytorch_lightning."
        )
    return made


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


def plain(config: DictConfig, own_folders: Sequence[Path] = ()) -> Config:
    """Resolved values, with paths made absolute so that they hold from any folder."""
    if missing := sorted(OmegaConf.missing_keys(config)):
        raise GsiqaError(f"This run needs {' and '.join(f'{key}=...' for key in missing)}")
    values = cast(Config, OmegaConf.to_container(config, resolve=True))
    for group, key in (dotted.split(".") for dotted in _PATH_KEYS):
        path = values.get(group, {}).get(key)
        if isinstance(path, str) and (key, path) != ("init", SHIPPED):
            values[group][key] = str(Path(path).expanduser().absolute())
    files = values["plugins"] if isinstance(values["plugins"], list) else [values["plugins"]]
    values["plugins"] = [str(_plugin(Path(file).expanduser(), own_folders)) for file in files]
    # A key of the user's that only feeds others has done its work.
    feeding = set(re.findall(r"\$\{(\w+)", OmegaConf.to_yaml(config)))
    known = _TRAIN_KEYS if "save_minutes" in values else _EVAL_KEYS
    for key in values.keys() - known - feeding:
        raise unknown("option", key, known)
    return values


def _plugin(file: Path, own_folders: Sequence[Path]) -> Path:
    places = [*(folder / file for folder in own_folders), file]
    return next(filter(Path.is_file, places), file).absolute()


def given(values: Config) -> Config:
    """Without the keys that are null, which stand in YAML only so that they can be set."""
    return {key: value for key, value in values.items() if value is not None}
