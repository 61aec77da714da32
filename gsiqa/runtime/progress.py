"""What a run shows while it works. Only the first rank speaks."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tqdm import tqdm

_speaks = _draws_bars = True


def set_voice(speaks: bool, draws_bars: bool) -> None:
    global _speaks, _draws_bars
    _speaks, _draws_bars = speaks, speaks and draws_bars


def say(text: str) -> None:
    if _speaks:
        tqdm.write(text)
        sys.stdout.flush()


def announce(facts: Mapping[str, str], notes: Sequence[str] = ()) -> None:
    for name, text in [*facts.items(), *(("Note", note) for note in notes)]:
        say(f"{name + ':':<8}{text}")


def progress(items: Iterable[Any] | None, title: str, total: int, initial: int = 0) -> tqdm:
    """Over items, a bar that appears only for long work. It redraws rarely in a log file."""
    pause = 0.5 if sys.stderr.isatty() else 10
    return tqdm(
        items,
        desc=title,
        total=total,
        initial=initial,
        leave=False,
        delay=0 if items is None else pause,
        mininterval=pause,
        dynamic_ncols=True,
        disable=not _draws_bars,
        miniters=0,
    )
