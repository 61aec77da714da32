"""Choose representative training views and challenging held-out ones."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.cluster.vq import ClusterError, kmeans2

from gsiqa.runtime.seeds import generator_for
from gsiqa.splat.camera import Camera
from gsiqa.study.viewpoints.criteria import NOISE, Angle, Poses, criteria

COUNT = 10
BETA = 0.3
"""The weight of a direction against a position."""
RESTARTS = 20
COLUMNS = ["name", "view", "score", "distance", "sparsity", "outside", "direction", "represents"]


def choose(
    cameras: Mapping[str, Camera],
    held_out: Collection[str],
    train: int = COUNT,
    novel: int = COUNT,
    angle: Angle = "smallest",
    seed: int = 0,
) -> pd.DataFrame:
    """Training views by name, then held-out views from the hardest. Fewer where there are few."""
    names = np.array(sorted(cameras))
    is_held = np.isin(names, list(held_out))
    poses = _poses([cameras[name] for name in names], ~is_held)
    members = _representatives(poses[~is_held] * np.repeat([1, BETA], 3), train, seed)
    rows = [
        {"name": names[~is_held][index], "view": "train", "represents": count}
        for index, count in sorted(members.items())
    ]
    if is_held.any():
        table = criteria(poses[is_held], poses[~is_held], angle)
        hardest = np.argsort(-table["score"].round(5), kind="stable")[:novel]
        rows += table.assign(name=names[is_held], view="novel").iloc[hardest].to_dict("records")
    types = dict.fromkeys(COLUMNS, float) | {"name": str, "view": str, "represents": "Int64"}
    return pd.DataFrame(rows, columns=COLUMNS).astype(types)


def _poses(cameras: list[Camera], is_training: np.ndarray) -> Poses:
    """In the first camera's axes, so that nothing depends on a tool's world axes or units."""
    axes = cameras[0].rotation
    positions = np.array([camera.position for camera in cameras]) @ axes
    rounding = 1e-12 * abs(positions).max()
    positions -= positions[is_training].mean(axis=0)
    spread = np.sqrt(np.square(positions[is_training]).sum(axis=1).mean())
    directions = np.array([camera.direction for camera in cameras]) @ axes
    return np.hstack([positions / (spread if spread > rounding else 1), directions])


def _representatives(features: np.ndarray, count: int, seed: int) -> dict[int, int]:
    """The index nearest to each centroid of k-means, and the size of its cluster."""
    if count >= len(features) or count == 0:
        return dict.fromkeys(range(len(features) if count else 0), 1)
    rng = generator_for("viewpoints", seed)
    # A symmetric rig is full of ties. Jitter breaks them, where each format's rounding would.
    jittered = features + rng.normal(0, 100 * NOISE, features.shape)
    fits: list[tuple[float, np.ndarray]] = []
    while len(fits) < RESTARTS:
        with suppress(ClusterError):
            means, labels = kmeans2(jittered, count, 50, minit="++", missing="raise", seed=rng)
            fits.append((np.square(jittered - means[labels]).sum(), labels))
    _, labels = min(fits, key=lambda fit: fit[0])
    chosen = {}
    for members in (np.flatnonzero(labels == label) for label in range(count)):
        distances = np.linalg.norm(features[members] - features[members].mean(axis=0), axis=1)
        # Both members of a pair are equally near: the first by name stands for them.
        chosen[int(members[np.argmax(distances <= distances.min() + NOISE)])] = len(members)
    return chosen
