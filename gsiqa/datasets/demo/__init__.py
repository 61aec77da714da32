"""`data=demo`: procedural Gaussian-splat scenes, rendered on first use, with computed labels."""

from dataclasses import replace

from gsiqa.datasets import table
from gsiqa.datasets.demo.build import DemoSettings, ensure_built
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind


def load(wanted: Kind, /, scenes: int = 10, views: int | None = None, seed: int = 0) -> Manifest:
    views = {"image": 3, "video": 1}[wanted] if views is None else views
    labels = ensure_built(DemoSettings(wanted, scenes, views, seed))
    manifest = table.load(wanted, labels=str(labels))
    return replace(manifest, name="demo")
