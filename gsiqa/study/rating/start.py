"""Set a rating test up, from its table to a server that listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError
from gsiqa.io.files import locked
from gsiqa.media.opener import Opener
from gsiqa.runtime.seeds import digest
from gsiqa.study.rating import plan
from gsiqa.study.rating.pairs import Pairs
from gsiqa.study.rating.server import listening
from gsiqa.study.rating.sessions import Sessions


@dataclass(frozen=True)
class RatingDesign:
    practice: int | StimulusTable = 5
    """So many of the stimuli, or others."""
    hidden_references: bool = False
    group_size: int | None = None
    """By default, what takes half an hour."""
    groups: Sequence[int] | None = None
    """Only these are served."""
    seed: int = 0


@dataclass(frozen=True)
class RatingTest:
    practice: list[plan.Item]
    items: list[plan.Item]
    groups: int
    """Of the whole study, served or not."""
    windows: list[tuple[int, int]]
    """The width and height that each pair needs, practice included."""
    address: str
    serve: Callable[[], None]


@contextmanager
def rating_test(
    stimuli: StimulusTable, design: RatingDesign, votes: Path, opener: Opener, port: int
) -> Iterator[RatingTest]:
    pairs, listed = Pairs(opener), plan.items_of(stimuli)
    if isinstance(design.practice, StimulusTable):
        practice = plan.items_of(design.practice)
    else:
        practice = plan.spanning(listed, design.practice)
    size = design.group_size or max(
        1, int(plan.GROUP_SECONDS / (max(map(pairs.seconds, listed)) + plan.VOTING_SECONDS))
    )
    twins = plan.hidden_references(listed) if design.hidden_references else []
    items = plan.grouped([*listed, *twins], size, design.seed)
    count = max(item.group for item in items)
    if design.groups and (last := max(design.groups)) > count:
        raise GsiqaError(f"--groups {last}: there are {count}, of up to {size} items.")
    items = [item for item in items if not design.groups or item.group in design.groups]

    # Two servers could each give one name to a rater.
    with locked(votes / ".votes", f"Another gsiqa rate is taking votes into {votes}."):
        windows = pairs.prepare(shown := [*practice, *items])
        # A token tells the page nothing, and still holds after a restart unless its pair changed.
        tokens = {digest(pairs.key(item), item.id, item.group): item for item in shown}
        with listening(Sessions(tokens, votes, design.seed), pairs, port) as (address, serve):
            yield RatingTest(practice, items, count, windows, address, serve)
