"""Where each rater stands in the test. It follows from their votes alone, so a crash loses none."""

import secrets
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gsiqa.media.opener import kind_of
from gsiqa.runtime.progress import say
from gsiqa.study.rating.ballots import Ballot, Vote, ballot_name
from gsiqa.study.rating.plan import PRACTICE, Item, order_for


class Sittings:
    def __init__(self, items: Sequence[Item], folder: Path, seed: int = 0) -> None:
        self.folder, self.seed = folder, seed
        # The page knows an item only by a random token, which says nothing of its level.
        self._tokens = {item: secrets.token_hex(16) for item in items}
        self.items = {token: item for item, token in self._tokens.items()}
        self._raters: dict[str, tuple[Ballot, list[Item]]] = {}
        self._lock = threading.Lock()

    def state(self, rater: str) -> dict[str, Any]:
        """What the page is to show next."""
        with self._lock:
            ballot, order = self._of(rater)
            if not (waiting := _waiting(ballot, order)):
                return {"item": None}
        item = waiting[0]
        groups = [n for n in dict.fromkeys(each.group for each in order) if n != PRACTICE]
        length = sum(each.group == item.group for each in order)
        return {
            "item": self._tokens[item],
            "kind": kind_of(item.path),
            "group": 0 if item.group == PRACTICE else groups.index(item.group) + 1,
            "groups": len(groups),
            "position": length - sum(each.group == item.group for each in waiting) + 1,
            "length": length,
        }

    def record(self, rater: str, vote: Vote) -> bool:
        """False for any item but the one that is due: a double click, or a second window."""
        with self._lock:
            ballot, order = self._of(rater)
            waiting = _waiting(ballot, order)
            if not waiting or self._tokens[waiting[0]] != vote.item:
                return False
            ballot.add(waiting[0], vote)
            if len(waiting) == 1:
                say(f"{ballot.rater} has finished: {ballot.path}")
            return True

    def _of(self, rater: str) -> tuple[Ballot, list[Item]]:
        if (name := ballot_name(rater)) not in self._raters:
            order = order_for(name, list(self._tokens), self.seed)
            self._raters[name] = Ballot.opened(self.folder, rater), order
        return self._raters[name]


def _waiting(ballot: Ballot, order: list[Item]) -> list[Item]:
    voted = ballot.voted()
    return [item for item in order if (item.id, item.group == PRACTICE) not in voted]
