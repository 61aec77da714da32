"""Whether cameras can be in a splat's world, by how much of it they see."""

from collections.abc import Sequence

import numpy as np

from gsiqa.splat.camera import Camera
from gsiqa.splat.gaussians import Gaussians

SAMPLE = 20_000
CAMERAS = 48
ENOUGH_OF_THE_MODEL = 0.05
"""The share of the Gaussians that the cameras see between them."""
ENOUGH_OF_THE_FRAME = 0.2
"""Or, as in a large scene, the share of the frame that is covered, by more than a few blobs."""
FEW = 20
SPECK = 0.02
"""The share of the frame's width and height below which a whole model is a speck."""


def mismatch(gaussians: Gaussians, cameras: Sequence[Camera]) -> str | None:
    """What shows that the two are not in one world, if anything does."""
    sample = gaussians.sample(SAMPLE)
    stands_for = len(gaussians) / len(sample)
    largest = np.sort(sample.scales, axis=1)[:, 1:].astype(float)
    mass = 2 * np.pi * sample.opacities * largest.prod(axis=1)
    ever_seen, covered, spans = np.zeros(len(sample), bool), [], []
    for camera in cameras[:: -(-len(cameras) // CAMERAS)]:
        local = (sample.means - camera.position) @ camera.rotation
        zoom = np.array([camera.fx / camera.width, camera.fy / camera.height])
        zoom = zoom / local[:, 2:].clip(min=camera.near)
        places = local[:, :2] * zoom
        seen = (local[:, 2] > camera.near) & (abs(places) <= 0.5).all(axis=1)
        ever_seen |= seen
        areas = (mass[seen] * zoom[seen].prod(axis=1)).clip(max=1 / FEW)
        covered.append(stands_for * areas.sum() * (stands_for * seen.sum() >= FEW))
        if seen.any():
            reach = 2 * np.median(largest[seen, 1:] * zoom[seen])
            spans.append(np.ptp(np.quantile(places[seen], (0.05, 0.95), axis=0), 0).max() + reach)
    share = ever_seen.mean()
    if share < ENOUGH_OF_THE_MODEL and np.quantile(covered, 0.75) < ENOUGH_OF_THE_FRAME:
        return f"they see {f'only {share:.2%}' if share else 'none'} of its Gaussians"
    if len(gaussians) >= FEW and max(spans) < SPECK:
        return f"it spans at most {max(spans):.2%} of their frames"
    return None
