"""How varied a study's scenes are: SI and TI (ITU-T P.910, 2008), and colourfulness."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from natsort import natsorted
from scipy import ndimage

from gsiqa.manifest import Manifest
from gsiqa.media.base import Frame, Media
from gsiqa.media.opener import Opener
from gsiqa.media.stimulus import Stimulus
from gsiqa.runtime.hardware import in_threads
from gsiqa.runtime.progress import progress

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1]], np.float32)


def measure(frames: Iterable[Frame]) -> dict[str, float]:
    """SI and TI are the largest over the frames, and colourfulness the mean. A still has no TI."""
    spatial, temporal, colour, before = [], [], [], None
    for frame in frames:
        channels = np.moveaxis(frame, -1, 0).astype(np.float32, order="C")
        luma = np.tensordot(_LUMA, channels, 1)
        edges = np.sqrt(ndimage.sobel(luma, 0) ** 2 + ndimage.sobel(luma, 1) ** 2)[1:-1, 1:-1]
        spatial.append(edges.std() if edges.size else math.nan)
        if before is not None:
            temporal.append((luma - before).std())
        before = luma
        # Hasler and Süsstrunk (2003).
        opponents = np.tensordot(_OPPONENTS, channels, 1).reshape(2, -1)
        colour.append(
            math.hypot(*opponents.std(axis=1)) + 0.3 * math.hypot(*opponents.mean(axis=1))
        )
    return {
        "si": float(max(spatial)),
        "ti": float(max(temporal, default=math.nan)),
        "colourfulness": float(np.mean(colour)),
    }


def sources(manifest: Manifest) -> pd.DataFrame:
    """`scene, stimulus`: the best, by label and then size, of each reference of a scene.

    A scene without references has its best stimulus, which stands in for them.
    """
    rows = manifest.rows.assign(stimulus=manifest.stimuli())
    ranked = rows.assign(mos=rows["mos"] * (1 if manifest.higher_is_better else -1))
    # A reference that was rated beside itself shows no background.
    ranked["is_render"] = rows["path"] != rows["reference"]
    ranked = ranked.sort_values(["is_render", "mos", "size_mb"], na_position="first")
    best = ranked.groupby(["scene", "reference"]).tail(1).sort_values("reference")
    paired = best["reference"] != ""
    return best[paired | ~best["scene"].isin(best["scene"][paired])].reset_index(drop=True)


def open_source(stimulus: Stimulus, opener: Opener) -> Media:
    """Its reference, on its own background where that is transparent; or else itself."""
    return (
        opener.read(opener.readings(stimulus)[1]) if stimulus.reference else opener.open(stimulus)
    )


def by_scene(manifest: Manifest, opener: Opener) -> pd.DataFrame:
    """The means over each scene's sources, and the range of its labels."""

    def of(stimulus: Stimulus) -> dict[str, float]:
        media = open_source(stimulus, opener)
        return measure(media.frames(range(len(media))))

    files = sources(manifest)
    measured = progress(in_threads(of, files["stimulus"]), "Measuring the scenes", len(files))
    table = pd.DataFrame(list(measured)).groupby(files["scene"]).mean()
    labels = manifest.rows.groupby("scene")["mos"]
    table = table.join(labels.agg(stimuli="size", mos_min="min", mos_mean="mean", mos_max="max"))
    return table.loc[natsorted(table.index)].reset_index()
