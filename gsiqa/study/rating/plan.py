"""What is shown, in which groups, and in which order to each rater."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Manifest
from gsiqa.runtime.seeds import digest, generator_for

GROUP_SECONDS = 1800
"""BT.500 ends a sitting after half an hour."""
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


def items_of(manifest: Manifest, root: Path) -> list[Item]:
    """Those most likely to look worst come first: the smallest models of each scene."""
    rows = manifest.rows
    if len(alone := rows[rows["reference"] == ""].sort_values("row")):
        title = f"{manifest.source}: rows with no reference to show beside them"
        raise GsiqaError(listing(title, [f"row {r.row}: {r.id}" for r in alone.itertuples()]))
    rank = rows.groupby("scene")["size_mb"].rank(pct=True)
    return [
        Item(r.id, _relative(Path(r.reference), root), Path(r.path), Path(r.reference), r.scene)
        for r in rows.loc[rank.sort_values(kind="stable").index].itertuples()
    ]


def hidden_references(items: Sequence[Item]) -> list[Item]:
    """Each reference beside itself, unless the table has that already."""
    listed = {item.id for item in items}
    twins = {i.reference_id: replace(i, id=i.reference_id, path=i.reference) for i in items}
    return [twin for name, twin in twins.items() if name not in listed]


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
