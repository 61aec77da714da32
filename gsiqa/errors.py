"""The one exception that users are meant to see."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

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


def unknown(what: str, name: object, choices: Iterable[str]) -> GsiqaError:
    choices = sorted(choices)
    near = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return GsiqaError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def missing_extra(what: str, extra: str) -> GsiqaError:
    return GsiqaError(f"{what} needs more packages: pip install 'gsiqa[{extra}]'")
