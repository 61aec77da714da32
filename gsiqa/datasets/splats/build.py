"""Render a folder's scenes into the cache, clean and damaged. An interrupted build goes on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from gsiqa.datasets.splats.damage import DAMAGES
from gsiqa.datasets.splats.shot import shot_of
from gsiqa.errors import GsiqaError, path_suggestion, unknown
from gsiqa.io.files import cache_root
from gsiqa.io.suffixes import IMAGE_SUFFIXES
from gsiqa.manifest import Stimulus
from gsiqa.media.base import Frame
from gsiqa.media.cache import fingerprint
from gsiqa.media.encode import write_png
from gsiqa.media.opener import Opener
from gsiqa.runtime.hardware import in_threads
from gsiqa.runtime.progress import progress
from gsiqa.runtime.seeds import digest, generator_for
from gsiqa.splat.files import read_splat
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.paths import is_splat

VERSION = 1
"""Part of each folder's name. Raise it when a change alters the pixels."""
STARTING_POINTS = ("input.ply", "points3D.ply", "points3d.ply", "sparse_pc.ply")
MIXED = 0.3
"""The share of renders with a second kind of damage."""

type Row = dict[str, Any]


@dataclass(frozen=True)
class RenderPlan:
    views: int
    copies: int
    """Damaged renders of each view."""
    sides: tuple[int, int]
    damages: Sequence[str]
    seed: int

    def __post_init__(self) -> None:
        if not self.damages:
            raise GsiqaError(f"data.damages is empty. Choose from {', '.join(DAMAGES)}.")
        for name in self.damages:
            if name not in DAMAGES:
                raise unknown("damage", name, DAMAGES)
        if not 32 <= self.sides[0] <= self.sides[1] <= 4096:
            raise GsiqaError("data.sides is [smallest,largest], from 32 to 4096 pixels.")


@dataclass(frozen=True)
class SourceScene:
    name: str
    path: Path

    @cached_property
    def content(self) -> Gaussians | Frame:
        if is_splat(self.path):
            return read_splat(self.path)
        return next(iter(Opener().open(Stimulus(self.path)).frames([0])))


def scenes_in(root: Path) -> list[SourceScene]:
    """Splats at any depth, and the pictures that lie in the folder itself."""
    if not root.is_dir():
        raise GsiqaError(f"data.root={root} is no folder.{path_suggestion(root)}")
    pictures = [path for path in _visible(root) if path.suffix.lower() in IMAGE_SUFFIXES]
    if not (paths := sorted([*_splats_below(root), *pictures])):
        raise GsiqaError(f"{root} holds no splats.")
    return [SourceScene(_scene_name(path.relative_to(root)), path) for path in paths]


def _visible(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def _splats_below(folder: Path) -> Iterator[Path]:
    for path in _visible(folder):
        # A run keeps the points that it started from, which are no Gaussians, beside its model.
        if is_splat(path) and path.name not in STARTING_POINTS:
            yield path
        elif path.is_dir():
            yield from _splats_below(path)


def _scene_name(path: Path) -> str:
    """One for a run's iterations, and a model's formats, so that a split keeps them together."""
    folders = takewhile(lambda part: part != "point_cloud", path.parts[:-1])
    own = [] if "point_cloud" in path.parts[1:-1] else [path.stem.removesuffix(".compressed")]
    return "/".join([*folders, *own])


def rendered(root: Path, plan: RenderPlan) -> list[Row]:
    """Rows of `path`, `reference`, `scene`, `method` (the damage) and `severity`."""
    scenes, rows = scenes_in(root), []
    with progress(None, "Rendering damaged views", len(scenes) * plan.views) as bar:
        while scenes:  # popped, so that one scene is in memory at a time
            for some in in_threads(partial(view_rows, scenes.pop(0), plan), range(plan.views)):
                rows += some
                bar.update()
    return rows


def view_rows(scene: SourceScene, plan: RenderPlan, view: int) -> list[Row]:
    key = digest(VERSION, fingerprint(scene.path), scene.name, plan.sides, *plan.damages, plan.seed)
    folder = cache_root() / "splats" / f"{scene.path.stem}-{key[:12]}"
    reference, rows, shot = folder / f"v{view}.png", [], None
    order = generator_for("order", scene.name, plan.seed).permutation(plan.damages)
    for copy in range(plan.copies):
        rng = generator_for("damage", scene.name, view, copy, plan.seed)
        # In turn, so that even a few renders cover the kinds evenly.
        severities = {str(order[(view * plan.copies + copy) % len(order)]): rng.random()}
        if rng.random() < MIXED:
            severities.setdefault(str(rng.choice(plan.damages)), 0.8 * rng.random())
        method = "+".join(severities)
        if not (path := folder / f"v{view}_{copy}_{method}.png").exists() or not reference.exists():
            if shot is None:
                stream = generator_for("view", scene.name, view, plan.seed)
                shot = shot_of(scene.content, plan.sides, stream)
                shot = replace(shot, drawn=(clean := shot.picture()))
                write_png(reference, clean)
            damaged = shot
            for name, severity in severities.items():
                damaged = DAMAGES[name](damaged, severity, rng)
            write_png(path, damaged.picture())
        facts = {"scene": scene.name, "method": method, "severity": max(severities.values())}
        rows.append({"path": str(path), "reference": str(reference), **facts})
    return rows
