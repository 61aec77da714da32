"""The one exception that users are meant to see."""

import os
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

MOST_LISTED = 100


class GsiqaError(Exception):
    """Bad input or a missing resource. The message names the cause, so no traceback is shown."""


class ScorerUnusable(GsiqaError):
    """The fault is not in one stimulus, so the job stops and does not fail row after row."""


def listing(title: str, items: Sequence[str]) -> str:
    """A counted heading over indented items, cut where the rest would only scroll it away."""
    lines = [f"{title} ({len(items)}):", *(f"  {item}" for item in items[:MOST_LISTED])]
    if len(items) > MOST_LISTED:
        lines.append(f"  and {len(items) - MOST_LISTED} more")
    return "\n".join(lines)


def suggestion(typed: object, choices: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    return "".join(
        f" Did you mean {near!r}?" for near in get_close_matches(str(typed), list(choices), 1)
    )


def unknown(what: str, name: object, choices: Iterable[str]) -> GsiqaError:
    choices = sorted(choices)
    hint = suggestion(name, choices)
    return GsiqaError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def path_suggestion(path: Path) -> str:
    """For the first part of the path that does not exist."""
    lost = next(
        (part for part in (*reversed(path.parents), path) if not os.access(part, os.F_OK)), path
    )
    return suggestion(lost.name, (other.name for other in lost.parent.glob("*") if other != lost))


def require_extra(module: str, what: str, extra: str) -> None:
    if find_spec(module) is None:
        raise GsiqaError(f"{what} needs more packages: pip install 'gsiqa[{extra}]'")
