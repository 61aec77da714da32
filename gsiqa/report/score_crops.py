"""The comparison figure: in each scene, the crop where the methods differ most."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame
from gsiqa.media.sources import kind_of
from gsiqa.report.document import Plot
from gsiqa.report.score_crop_grid import Crop, crop_grid
from gsiqa.runtime.hardware import cores
from gsiqa.runtime.progress import progress
from gsiqa.scoring.score_table import Scoring
from gsiqa.scoring.summary import final_rows

VIEWS_SEARCHED, MOST_SCENES, MOST_METHODS = 6, 30, 8
SAME_PHOTOGRAPH = 4
"""The mean difference in levels that two copies of one may have."""


def comparison_figure(found: Scoring) -> list[Plot]:
    rows, stimuli = final_rows(found.table), found.rows.stimuli
    rows = rows.loc[[p for p in rows.index[rows["error"] == ""] if stimuli[p].reference]]
    rows = rows.loc[[place for place in rows.index if kind_of(stimuli[place].path) == "image"]]
    if rows.empty:
        return []
    methods, scenes = list(rows["method"].unique()), list(rows["scene"].unique())
    rows = rows[rows["method"].isin(methods[:MOST_METHODS])]
    crops = {}
    with ThreadPoolExecutor(cores()) as pool:
        for scene in progress(scenes[:MOST_SCENES], "Crops", len(scenes[:MOST_SCENES])):
            views = _likely_views(rows[rows["scene"] == scene], found)
            options = filter(None, pool.map(lambda view: _crop(found, view), views))
            if best := max(options, key=lambda crop: crop.spread, default=None):
                crops[scene] = best
    if not crops:
        return []
    caption = (
        f"In each scene, the crop where the methods' pixels vary most, among the {VIEWS_SEARCHED} "
        f"views whose scores differ most. Under each crop is the whole view's {found.lead}."
    )
    if len(methods) > MOST_METHODS or len(crops) < len(scenes):
        caption += (
            f" It shows {len(methods[:MOST_METHODS])} of {len(methods)} methods, and {len(crops)} "
            f"of {len(scenes)} scenes. A scene needs two methods with the same photographs."
        )
    rises = found.scorers[found.lead].info.higher_is_better
    drawn = crop_grid(crops, methods[:MOST_METHODS], rises)
    return [Plot("Where the methods differ most", drawn, caption, offers_pdf=True)]


def most_varied(renders: Sequence[Frame]) -> tuple[tuple[slice, slice], float]:
    """A box of a quarter of the shorter side, and the variance between the renders in it."""
    height, width = renders[0].shape[:2]
    rows = min(height, max(32, min(height, width) // 4))
    columns = min(width, rows * 4 // 3)
    variance = np.stack(renders).var(axis=0, dtype=np.float32).mean(axis=2)
    # Twice, so that what differs lies in the middle of the box.
    for _ in range(2):
        variance = uniform_filter(
            variance, (max(1, rows // 2), max(1, columns // 2)), mode="constant"
        )
    y, x = np.unravel_index(variance.argmax(), variance.shape)
    top = min(max(int(y) - rows // 2, 0), height - rows)
    left = min(max(int(x) - columns // 2, 0), width - columns)
    return (slice(top, top + rows), slice(left, left + columns)), float(variance.max())


def _likely_views(rows: pd.DataFrame, found: Scoring) -> list[dict[str, int]]:
    """Each method's row. Tools name the views differently, but keep their order."""
    rows = rows.assign(number=rows.groupby("method").cumcount(), place=rows.index)
    scores = rows.pivot_table(found.lead, "number", "method")
    # A view may differ as its methods always do, or unlike the rest.
    spread = scores.std(axis=1) + (scores - scores.mean()).std(axis=1)
    views = (rows[rows["number"] == n] for n in spread.dropna().nlargest(VIEWS_SEARCHED).index)
    return [dict(zip(view["method"], view["place"], strict=True)) for view in views]


def _crop(found: Scoring, view: Mapping[str, int]) -> Crop | None:
    opener = found.scorers[found.lead].opener
    try:
        pairs = {m: next(opener.pair(found.rows.stimuli[p]).frames([0])) for m, p in view.items()}
    except GsiqaError:
        return None
    photographs = {method: both[..., 3:] for method, both in pairs.items()}
    groups = ([m for m in pairs if _same(photographs[m], one)] for one in photographs.values())
    if len(methods := max(groups, key=len)) < 2:
        return None
    box, spread = most_varied([pairs[method][..., :3] for method in methods])
    return Crop(
        found.rows.stimuli[view[methods[0]]].path.stem,
        photographs[methods[0]].copy(),
        box,
        {method: pairs[method][box][..., :3].copy() for method in methods},
        {method: found.table[found.lead][view[method]] for method in methods},
        spread,
    )


def _same(a: Frame, b: Frame) -> bool:
    return (
        a.shape == b.shape and abs(a[::8, ::8] - np.float32(b[::8, ::8])).mean() < SAME_PHOTOGRAPH
    )
