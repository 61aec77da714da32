"""The method, scene and data set of each run, from the tree that people keep them in."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gsiqa.datasets.known_scenes import data_set_named
from gsiqa.errors import GsiqaError
from gsiqa.media.opener import Opener
from gsiqa.runtime.seeds import digest
from gsiqa.scoring.renders.scene_names import Parts, Place, Places, scene_places
from gsiqa.scoring.renders.sets import RenderSet
from gsiqa.splat.cfg_args import read_cfg_args

_CONTAINER = re.compile(r"(?i)(out|output|result|run|exp|experiment|eval|render|model|log)s?")
_TIME = re.compile(r"20\d\d-?\d\d-?\d\d([-_T][\d:_-]+)?")
_SETTINGS = frozendict(
    level=re.compile(
        r"(?i)(lambda|lmbda|rate|level|lod|qp?)[_=-]?\d[\d.e-]*|\d+(\.\d+|e-\d+)|low|mid|medium|high"
    ),
    seed=re.compile(r"(?i)seed[_=-]?\d+"),
)
_NO_SCENE = re.compile(r"(?i)colmap|dense|sparse|undistorted|images|input|data|scene|\d*")

type Names = dict[str, str]


def run_names(sets: Sequence[RenderSet], root: Path) -> tuple[dict[Path, Names], str]:
    """And the layout that they were read by, with the evidence for it."""
    runs = {each.run: each for each in reversed(sets) if each.run}
    # A lone run may be SCENE/METHOD, so the folder above it is looked at too.
    top = Path(os.path.commonpath([root, *(run.parent for run in runs)])).parent
    parts = {run: run.relative_to(top).parts or (run.name,) for run in runs}
    first = {parts[run]: each for run, each in runs.items()}
    sources = set(filter(None, map(_source, runs)))
    places, evidence = scene_places(first, sources, lambda run: _photographs(first[run]))
    if len(runs) == 1:
        # What lies above the given folder is no method's name.
        ((run, own),) = parts.items()
        parts[run] = own[min(places[own].level, len(root.parts) - len(run.parts) - 1) :]
        places = {parts[run]: places[own]}
    names, layouts = _named(places)
    layout = " and ".join(name for name, _ in Counter(layouts).most_common())
    return {run: names[parts[run]] for run in runs}, f"{layout}, by {evidence}"


def _named(places: Places) -> tuple[dict[Parts, Names], list[str]]:
    others = {run: _others(run, place) for run, place in places.items()}
    uses = Counter(name for own in others.values() for name in set(own.values()))
    varying = {name for name, count in uses.items() if count < len(places)}
    scene_uses = Counter(place.scene for place in places.values())
    together = Counter((n, places[run].scene) for run in places for n in set(others[run].values()))
    # A data set has all the runs of its scenes, and a method one of each.
    owned = Counter[str]()
    for (name, scene), count in together.items():
        owned[name] += 1 if count == scene_uses[scene] else -1

    def is_data_set(run: Parts, level: int, name: str) -> bool:
        beside = {lv for lv, n in others[run].items() if n in varying and n != name}
        if data_set_named(name):
            return bool(beside) or owned[name] > 0
        if any(form.fullmatch(name) for form in _SETTINGS.values()):
            return False
        if owned[name] <= 0 or level >= places[run].level or _CONTAINER.fullmatch(name):
            return False
        between = level == places[run].level - 1 and any(other < level for other in beside)
        return between or (name in varying and any(owned[others[run][lv]] < 0 for lv in beside))

    names, layouts, times = {}, [], {}
    for run, place in places.items():
        own = {lv: name for lv, name in others[run].items() if not _TIME.fullmatch(name)}
        times[run] = [name for lv, name in others[run].items() if lv not in own]
        data = next((lv for lv in reversed(own) if is_data_set(run, lv, own[lv])), None)
        data_set = own.pop(data) if data is not None else ""
        settings = _settings(own, place)
        told = {role: own.pop(level) for role, level in settings.items()}
        method = [lv for lv in own if own[lv] in varying]
        method = method or [lv for lv in own if not _CONTAINER.fullmatch(own[lv])][-1:]
        method = method or list(own)[-1:]
        names[run] = {
            "method": "/".join(own[level] for level in method),
            "scene": place.scene,
            "dataset": data_set,
            **told,
        }
        roles = dict.fromkeys(method, "METHOD") | {lv: r.upper() for r, lv in settings.items()}
        layouts.append(_layout(place, roles, data))
    alike = Counter(tuple(each.values()) for each in names.values())
    for run in [run for run, each in names.items() if alike[tuple(each.values())] > 1]:
        names[run]["method"] = "/".join([names[run]["method"], *times[run]])
    return names, layouts


def _settings(own: Mapping[int, str], place: Place) -> dict[str, int]:
    """The folders that name a codec's level or a seed, if another is left to name the method."""
    found = {
        role: level
        for level, name in own.items()
        for role, form in _SETTINGS.items()
        if level != place.level and form.fullmatch(name)
    }
    rest = (name for level, name in own.items() if level not in found.values())
    return {} if all(map(_CONTAINER.fullmatch, rest)) else found


def _others(run: Parts, place: Place) -> dict[int, str]:
    """By level, what the path holds beside the scene."""
    names = dict(enumerate(run, -len(run))) | {place.level: place.rest}
    return {level: name for level, name in names.items() if name}


def _layout(place: Place, roles: Mapping[int, str], data_set: int | None) -> str:
    shown = {**roles, **({} if data_set is None else {data_set: "DATASET"})}
    rest = shown.get(place.level, "*")
    shown[place.level] = f"{rest}_" * bool(place.before) + "SCENE" + f"_{rest}" * bool(place.after)
    return "/".join(shown.get(level, "*") for level in range(min(shown), 0))


def _source(run: Path) -> str | None:
    with suppress(GsiqaError):
        if (options := read_cfg_args(run)) and options.source_path:
            name = re.split(r"[/\\]+", options.source_path.rstrip("/\\"))[-1]
            return None if _NO_SCENE.fullmatch(name) else name
    return None


def _photographs(renders: RenderSet) -> str | None:
    """The first one's pixels, since tools encode the same photograph differently."""
    first = next(iter(renders.stimuli.values()), None)
    with suppress(GsiqaError):
        if first and first.reference:
            opener = Opener()
            pixels = next(opener.read(opener.readings(first)[1]).frames([0]))
            return digest(pixels[::4, ::4].tobytes().hex())
    return None
