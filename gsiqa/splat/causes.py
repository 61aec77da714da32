"""Why a model may look worse than its reference, as far as the two files show it."""

import numpy as np
from scipy.spatial import KDTree

from gsiqa.splat.gaussians import Gaussians

WRAPS_AT = 2048
"""SPZ's usual 24-bit positions, with 12 bits after the point."""
SAMPLE = 2000


def likely_causes(model: Gaussians, reference: Gaussians) -> list[str]:
    """Short phrases. The model is in the reference's axes."""
    causes = []
    if (degree := _used_degree(model)) < (original := _used_degree(reference)):
        causes.append(f"harmonics dropped from degree {original} to {degree}")
    if 2 * len(model) <= len(reference):
        causes.append(f"most Gaussians gone ({len(model):,} of {len(reference):,} are left)")
    if wrapped := wrapped_round(model, reference):
        causes.append(wrapped)
    if reference.antialiasing is not None and model.antialiasing is None:
        causes.append("the flag for anti-aliased training is lost")
    return causes


def wrapped_round(model: Gaussians, reference: Gaussians) -> str | None:
    """Whether what lay beyond SPZ's range has come back in at the other side, in any axes."""
    beyond = reference.means[(abs(reference.means) > WRAPS_AT).any(axis=1)].astype(float)
    if not len(beyond) or abs(model.means).max() > WRAPS_AT:
        return None
    landed = (beyond[:: -(-len(beyond) // SAMPLE)] + WRAPS_AT) % (2 * WRAPS_AT) - WRAPS_AT
    distances = KDTree(np.sort(abs(model.means))).query(np.sort(abs(landed)))[0]
    if np.mean(distances < 0.01 + 2e-7 * abs(beyond).max()) < 0.5:
        return None
    return f"positions wrapped round ({len(beyond):,} Gaussians lay beyond ±{WRAPS_AT:,})"


def _used_degree(gaussians: Gaussians) -> int:
    """Some converters keep the room for harmonics, and fill it with zeros."""
    sizes = abs(gaussians.sample(10 * SAMPLE).harmonics).max(axis=(0, 2))
    return int(np.flatnonzero(sizes > 0.005).max(initial=0) ** 0.5)
