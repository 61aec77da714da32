"""A command's parser, read from its typed function.

Parameters before `/` are positional, and the others are options. A `bool` is a flag, a `Literal`
gives choices, and `**options: Unpack[SomeTypedDict]` adds a group. The docstring is the help.
"""

import inspect
import re
from argparse import SUPPRESS, Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, NoReturn, TypeAliasType, Union, get_args, get_origin

from docstring_parser import google

from gsiqa.errors import suggestion

type Repeated[T] = Sequence[T]
"""One value after each flag, so that a positional argument may follow."""
type Several[T] = Sequence[T]
"""Any number of values after each flag."""

METAVARS = frozendict({Path: "PATH", str: "NAME", int: "N", float: "X"})


def option(metavar: str | tuple[str, ...] | None = None, **settings: Any) -> frozendict[str, Any]:
    """For `Annotated`: arguments of `add_argument`. Options of one `rivals` exclude each other."""
    return frozendict(settings | ({"metavar": metavar} if metavar else {}))


class Once(Action):
    """For a value that must not be dropped in silence when another follows."""

    def __call__(self, _: ArgumentParser, found: Namespace, value: Any, __: Any = None) -> None:
        if vars(found).setdefault(self.dest, value) != value:
            raise ArgumentError(self, "give only one")


class SuggestingParser(ArgumentParser):
    """Ends with one line, which has a suggestion for a mistyped command, option or choice."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, suggest_on_error=False, argument_default=SUPPRESS)
        self.hint = ""

    def error(self, message: str) -> NoReturn:
        if wrong := re.search(r"invalid choice: '(.*?)'.* \(choose from (.*)\)", message):
            self.hint = suggestion(wrong[1], wrong[2].replace("'", "").split(", "))
        hint = self.hint or f" See {self.prog} --help."
        self.exit(2, f"{self.prog}: error: {message.rstrip('.')}.{hint}\n")


def parse(
    name: str, command: Callable[..., None], words: Sequence[str]
) -> tuple[list[Any], dict[str, Any]]:
    """The arguments to call `command` with. An option that was not typed is left out."""
    parser, positional, flags = parser_of(name, command)
    typed = dict.fromkeys(word.partition("=")[0] for word in words if word.startswith("--"))
    unknown = (word for word in typed if not any(flag.startswith(word) for flag in flags))
    parser.hint = "".join(suggestion(word, flags) for word in unknown)
    given = vars(parser.parse_intermixed_args(words))
    return [given.pop(name) for name in positional], given


def parser_of(
    name: str, command: Callable[..., None]
) -> tuple[SuggestingParser, list[str], list[str]]:
    """Also gives the names of the positional arguments, and the flags."""
    docs = google.parse(inspect.getdoc(command))
    about = " ".join(filter(None, [docs.short_description, docs.long_description]))
    parser = SuggestingParser(prog=f"gsiqa {name}", description=about)
    positional, flags = [], []
    rivals: dict[str, Any] = {}
    for group, parameter, text in _parameters(parser, command):
        settings = _settings(parameter, text)
        if rivalry := settings.pop("rivals", None):
            group = rivals[rivalry] = rivals.get(rivalry) or group.add_mutually_exclusive_group()
        if parameter.kind is parameter.POSITIONAL_ONLY:
            positional.append(parameter.name)
            group.add_argument(parameter.name, **settings)
        else:
            flags.append(f"--{parameter.name.replace('_', '-')}")
            group.add_argument(flags[-1], required=parameter.default is parameter.empty, **settings)
    return parser, positional, flags


def _parameters(
    parser: ArgumentParser, command: Callable[..., None]
) -> Iterator[tuple[Any, inspect.Parameter, str]]:
    texts = _texts(command)
    for parameter in inspect.signature(command).parameters.values():
        if parameter.kind is not parameter.VAR_KEYWORD:
            yield parser, parameter, texts.get(parameter.name, "")
            continue
        (shared,) = get_args(parameter.annotation)
        group, texts = parser.add_argument_group(texts[f"**{parameter.name}"]), _texts(shared)
        for name, hint in inspect.get_annotations(shared).items():
            member = inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=hint)
            yield group, member, texts.get(name, "")


def _texts(documented: object) -> dict[str, str]:
    described = google.parse(inspect.getdoc(documented)).params
    return {each.arg_name: each.description or "" for each in described}


def _settings(parameter: inspect.Parameter, text: str) -> dict[str, Any]:
    settings = _from_hint(parameter.annotation)
    text = text or settings.get("help", "")
    if parameter.default not in (parameter.empty, None, ()) and parameter.default is not False:
        text += f" Default: {parameter.default}."
    if settings.get("action") == "append":
        text += " May be repeated."
    return settings | {"help": text.replace("%", "%%")}


def _from_hint(hint: Any) -> dict[str, Any]:
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        own = {key: value for settings in inner[1:] for key, value in settings.items()}
        # With a function that reads the text, the hint says only what that returns.
        return own if "type" in own else _from_hint(inner[0]) | own
    if origin is Repeated:
        return _from_hint(inner[0]) | {"action": "append"}
    if origin is Several:
        return _from_hint(inner[0]) | {"action": "extend", "nargs": "+"}
    if origin is Union:
        (kind,) = set(inner) - {NoneType}
        return _from_hint(kind)
    if origin is Literal:
        return {"type": type(inner[0]), "choices": inner}
    if isinstance(hint, TypeAliasType):
        return _from_hint(hint.__value__)
    return {"action": "store_true"} if hint is bool else {"type": hint, "metavar": METAVARS[hint]}
