"""What is shown, in which groups, and in which order to each rater."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gsiqa.datasets.stimuli import StimulusTable
from gsiqa.errors import GsiqaError, listing
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.seeds import digest, generator_for

GROUP_SECONDS = 1800
"""BT.500 ends a session after half an hour."""
VOTING_SECONDS = 10
PRACTICE = 0
"""The practice items' group number."""


@dataclass(frozen=True)
class Item:
    id: str
    reference_id: str
    path: Path
    reference: Path
    scene: str
    group: int = PRACTICE
    render: Path | None = None
    """For a reference beside itself: a render of it, which shows the background to put it on."""

    @property
    def stimulus(self) -> Stimulus:
        return Stimulus(self.render or self.path, self.reference)


def items_of(stimuli: StimulusTable) -> list[Item]:
    """Those most likely to look worst come first: the smallest models of each scene."""
    rows, root = stimuli.manifest(labelled=False).rows, stimuli.root
    if len(alone := rows[rows["reference"] == ""].sort_values("row")):
        title = f"{stimuli.table.path}: rows with no reference to show beside them"
        raise GsiqaError(listing(title, [f"row {r.row}: {r.id}" for r in alone.itertuples()]))
    rank = rows.groupby("scene")["size_mb"].rank(pct=True)
    items = [
        Item(r.id, _relative(Path(r.reference), root), Path(r.path), Path(r.reference), r.scene)
        for r in rows.loc[rank.sort_values(kind="stable").index].itertuples()
    ]
    renders = {item.reference: item.path for item in items if item.path != item.reference}
    return [replace(i, render=renders.get(i.path)) if i.path == i.reference else i for i in items]


def hidden_references(items: Sequence[Item]) -> list[Item]:
    """Each reference beside itself, unless the table has that already."""
    listed = {item.id for item in items}
    last = {item.reference_id: item for item in items if item.reference_id not in listed}
    return [replace(i, id=name, path=i.reference, render=i.path) for name, i in last.items()]


def spanning(items: Sequence[Item], count: int) -> list[Item]:
    """A few items from the worst to the best, to show a rater the range."""
    places = np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)
    return [items[place] for place in places]


def grouped(items: Sequence[Item], most: int, seed: int) -> list[Item]:
    """In random groups of nearly equal length, numbered from 1, the same for every rater."""
    count = -(-len(items) // most)
    shuffled = sorted(items, key=lambda item: digest("group", seed, item.id))
    return [replace(item, group=place % count + 1) for place, item in enumerate(shuffled)]


def order_for(rater: str, items: Sequence[Item], seed: int) -> list[Item]:
    """Practice first. Then the groups, and the items in each, in this rater's own order."""
    groups = defaultdict(list)
    for item in items:
        groups[item.group].append(item)
    numbers = sorted(groups, key=lambda n: (n != PRACTICE, digest("order", seed, rater, n)))
    return [
        item
        for number in numbers
        for item in _scenes_apart(groups[number], generator_for("order", seed, rater, number))
    ]


def _scenes_apart(items: list[Item], rng: np.random.Generator) -> list[Item]:
    """A shuffle in which no scene follows itself, where that is possible (BT.500)."""
    piles = defaultdict(list)
    for index in rng.permutation(len(items)):
        piles[items[index].scene].append(items[index])
    stacks, ordered, last = list(piles.values()), [], -1
    left = np.array([len(stack) for stack in stacks])
    while left.any():
        allowed = np.where(np.arange(len(left)) == last, 0, left)
        if not allowed.any():
            allowed = left
        if 2 * allowed.max() > left.sum():
            last = int(allowed.argmax())
        else:
            last = int(rng.choice(len(left), p=allowed / allowed.sum()))
        left[last] -= 1
        ordered.append(stacks[last].pop())
    return ordered


def _relative(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
