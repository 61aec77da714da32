"""Which part of each run's path names its scene."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from gsiqa.datasets.known_scenes import data_sets_with
from gsiqa.datasets.vocabulary import METHODS
from gsiqa.io.tables.names import simplified

GAPS = "_- "
_NUMBERED = re.compile(r"(scene|scan)\d+")
_USUAL_METHODS = frozenset({"ours", "baseline", "3dgs", "2dgs", "splatfacto", "mcmc", *METHODS})

type Parts = tuple[str, ...]
"""The names of a run's folder and of those above it."""
type Places = dict[Parts, Place]


class Place(NamedTuple):
    level: int
    """From the end, so that METHOD/SCENE and METHOD/DATASET/SCENE can stand side by side."""
    before: str
    scene: str
    after: str

    @property
    def rest(self) -> str:
        return "_".join(filter(None, (self.before.strip(GAPS), self.after.strip(GAPS))))


def scene_places(
    runs: Collection[Parts], sources: Collection[str], photographs: Callable[[Parts], str | None]
) -> tuple[Places, str]:
    """And the evidence. `sources` are the scenes that the runs say they were trained on, and
    `photographs` is the same for runs with the same references."""

    def is_named(place: Place) -> bool:
        name = simplified(place.scene)
        return bool(data_sets_with(name) or _NUMBERED.fullmatch(name)) or place.scene in sources

    named = {run: list(filter(is_named, _places(run))) for run in runs}
    whole = _agreed({run: [p for p in places if not p.rest] for run, places in named.items()})
    if 2 * len(whole) >= len(runs):
        return _completed(runs, whole), "the scenes' names"
    groups: dict[str | None, list[Parts]] = {}
    for run in runs:
        groups.setdefault(photographs(run), []).append(run)
    groups.pop(None, None)
    if len(groups) > 1 and (shared := _shared(runs, list(groups.values()))):
        return _completed(runs, shared), "which runs have the same photographs"
    one_scene = len(groups) == 1 and len(runs) > 1
    # room_1 and room_2 are two scenes.
    parted = {
        run: [p for p in places if one_scene or not p.rest.isdecimal()]
        for run, places in named.items()
    }
    if found := _agreed(parted):
        return _completed(runs, found), "the scenes' names"
    return _guessed(runs, one_scene), "a guess"


def _places(run: Parts) -> Iterator[Place]:
    """Each name, and each run of its words."""
    for level, name in enumerate(run, -len(run)):
        gaps = [-1, *(at for at, sign in enumerate(name) if sign in GAPS), len(name)]
        for start, end in combinations(gaps, 2):
            if (scene := name[start + 1 : end]) and scene == scene.strip(GAPS):
                yield Place(level, name[: start + 1], scene, name[end:])


def _agreed(choices: Mapping[Parts, list[Place]]) -> Places:
    """For each run that has a choice, the one that lies where most others' do."""
    votes = Counter((p.level, not p.before) for places in choices.values() for p in set(places))
    uses = Counter(scene for places in choices.values() for scene in {p.scene for p in places})

    def merit(p: Place) -> tuple[int, ...]:
        # A name in every path may be that of the whole tree, such as `train`.
        return uses[p.scene] < len(choices), votes[p.level, not p.before], p.level, len(p.scene)

    return {run: max(places, key=merit) for run, places in choices.items() if places}


def _shared(runs: Collection[Parts], groups: list[list[Parts]]) -> Places:
    """In each group, the name that all its runs have and the fewest others."""
    names = {run: {place.scene for place in _places(run)} for run in runs}
    uses = Counter(name for own in names.values() for name in own)
    found = {}
    for group in (group for group in groups if len(group) > 1):
        common = {n for n in set.intersection(*(names[r] for r in group)) if uses[n] < len(runs)}
        for run in group if common else ():
            places = (place for place in _places(run) if place.scene in common)
            found[run] = min(places, key=lambda p: (uses[p.scene], -p.level, -len(p.scene)))
    return found


def _completed(runs: Collection[Parts], found: Places) -> Places:
    """The other runs are read as these were."""
    scenes, rests = {p.scene for p in found.values()}, {p.rest for p in found.values()}
    shapes = Counter((p.level, bool(p.before), bool(p.after)) for p in found.values())
    ((level, *sides), _), *_ = shapes.most_common()

    def likeness(p: Place) -> tuple[bool | int, ...]:
        alike = [bool(p.before), bool(p.after)] == sides
        return p.level == level, alike, p.rest in rests, p.scene in scenes, p.level, -len(p.scene)

    return {run: found.get(run) or max(_places(run), key=likeness) for run in runs}


def _guessed(runs: Collection[Parts], one_scene: bool) -> Places:
    def at(level: int) -> Places:
        return {run: Place(level, "", run[level], "") for run in runs}

    if len({run[:-1] for run in runs}) == 1:
        halves = {run: run[-1].partition("_") for run in runs}
        left, right = ({half[side] for half in halves.values()} for side in (0, 2))
        is_grid = min(len(left), len(right)) > 1 and len(left) * len(right) <= 1.5 * len(runs)
        if is_grid and "" not in left | right and not all(map(str.isdecimal, right)):
            if _has_method(left):
                return {run: Place(-1, a + gap, b, "") for run, (a, gap, b) in halves.items()}
            return {run: Place(-1, "", a, gap + b) for run, (a, gap, b) in halves.items()}
    else:
        one_scene = False
    ends_in_methods = one_scene or _has_method({run[-1] for run in runs})
    return at(-2 if ends_in_methods and min(map(len, runs)) > 1 else -1)


def _has_method(names: Collection[str]) -> bool:
    return not _USUAL_METHODS.isdisjoint(map(simplified, names))
