"""Who is rating in which window, and what is due to them. That follows from their file alone, so
a crash loses nothing, and a file that is deleted stays deleted."""

import threading
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from gsiqa.media.sources import kind_of
from gsiqa.runtime.progress import say
from gsiqa.study.rating.plan import PRACTICE, Item, order_for
from gsiqa.study.rating.vote_file import Vote, VoteFile, rater_key

HOLD_SECONDS = 10
"""For so long a name stays with a window that has gone silent. An open one calls every two."""

type State = dict[str, Any]


class NameInUse(Exception):
    """Another window is rating under this name."""


class NotDue(Exception):
    """The vote is for another item than the rater's next, and was not saved."""


class Sessions:
    def __init__(self, items: Mapping[str, Item], folder: Path, seed: int = 0) -> None:
        """`items` are by the token under which the page knows each."""
        self.items, self._folder = items, folder
        self._tokens = {item: token for token, item in items.items()}
        self._order = cache(lambda file: order_for(file, list(items.values()), seed))
        self._holders: dict[str, tuple[str, float]] = {}
        self._lock = threading.RLock()

    def hold(self, window: str, rater: str) -> None:
        """Keep the name for this window."""
        with self._lock:
            holder, since = self._holders.get(rater_key(rater), (window, 0))
            if holder != window and time.monotonic() - since < HOLD_SECONDS:
                raise NameInUse
            self.leave(window)
            self._holders[rater_key(rater)] = window, time.monotonic()

    def leave(self, window: str) -> None:
        with self._lock:
            self._holders = {name: by for name, by in self._holders.items() if by[0] != window}

    def state(self, window: str, rater: str) -> State:
        """What the page is to show next."""
        with self._lock:
            self.hold(window, rater)
            return self._state(VoteFile.of(rater, self._folder))

    def record(self, window: str, rater: str, vote: Vote) -> State:
        """Returns only if this very vote is on disk. Sent again, it is not saved again."""
        with self._lock:
            self.hold(window, rater)
            file, item = VoteFile.of(rater, self._folder), self.items.get(vote.item)
            waiting = self._waiting(file)
            if item and waiting[:1] == [item]:
                file.add(item, vote)
                if len(waiting) == 1:
                    say(f"{file.rater} has finished: {file.path}")
            elif not (item and file.ends_with(item, vote)):
                raise NotDue
            return self._state(file)

    def _waiting(self, file: VoteFile) -> list[Item]:
        voted, order = file.voted(), self._order(file.path.name)
        return [item for item in order if (item.id, item.group == PRACTICE) not in voted]

    def _state(self, file: VoteFile) -> State:
        if not (waiting := self._waiting(file)):
            return {"item": None}
        item, order = waiting[0], self._order(file.path.name)
        groups = [n for n in dict.fromkeys(each.group for each in order) if n != PRACTICE]
        length = sum(each.group == item.group for each in order)
        return {
            "item": self._tokens[item],
            "kind": kind_of(item.path),
            "group": 0 if item.group == PRACTICE else groups.index(item.group) + 1,
            "groups": len(groups),
            "position": length - sum(each.group == item.group for each in waiting) + 1,
            "length": length,
            "saved": len(file.rows),
            "last_saved": file.rows["time"].iloc[-1] if len(file.rows) else None,
        }
