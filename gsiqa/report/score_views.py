"""The worst views: each with a slider between reference and result, and a map of the error."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from PIL import Image

from gsiqa.errors import GsiqaError
from gsiqa.media.base import Frame, Media, evenly_spread
from gsiqa.report.document import data_url
from gsiqa.scoring.score_table import Scoring
from gsiqa.scoring.summary import figure
from gsiqa.splat.paths import is_splat

MOST_VIEWS, MOST_SPLATS = 6, 12
LONGEST_SIDE = 1280
MOST_LEVELS = 128
_COLOURS = colormaps["inferno"]


@dataclass(frozen=True)
class ShownView:
    headline: str
    name: str
    shape: float
    result: str
    reference: str = ""
    error: str = ""

    @classmethod
    def of(cls, headline: str, name: str, result: Frame, reference: Frame | None) -> ShownView:
        shape = round(result.shape[1] / result.shape[0], 3)
        if reference is None:
            return cls(headline, name, shape, _url(result))
        error = _url(error_map(result, reference), LONGEST_SIDE * 2 // 3, 75)
        return cls(headline, name, shape, _url(result), _url(reference), error)


@dataclass(frozen=True)
class WorstViews:
    caption: str
    views: Sequence[ShownView]
    least_width: int
    title: str = "The worst views"
    template: str = "score_views.jinja"
    most_levels: ClassVar = MOST_LEVELS
    colours: ClassVar = tuple(to_hex(_COLOURS(share**0.5)) for share in np.linspace(0, 1, 17))


def worst_views(found: Scoring) -> list[WorstViews]:
    rises = found.scorers[found.lead].info.higher_is_better
    scores = found.table[found.lead].dropna().sort_values(ascending=rises, kind="stable")
    splats = [place for place in scores.index if place in found.splats][:MOST_SPLATS]
    views = [
        ShownView.of(
            f"{found.lead} {figure(score)}",
            f"{found.table['id'][place]}, view {pair.name}",
            pair.picture,
            pair.reference if found.rows.stimuli[place].reference else None,
        )
        for place in splats
        for pair, score in found.splats[place].worst[: max(1, MOST_VIEWS // len(splats))]
    ]
    views += islice(_of_files(found, list(scores.index)), MOST_VIEWS)
    if not views:
        return []
    caption = f"By {found.lead}." + " Drag across a picture to compare." * bool(views[0].reference)
    if splats:
        caption += (
            " The views are as they were scored: cut to the reference, with floaters outside the "
            "cut mirrored into it, and those of the background's colour made visible."
        )
    is_wide = not splats and views[0].reference and views[0].shape > 1.1
    return [WorstViews(caption, views, 60 if is_wide else 28)]


def error_map(result: Frame, reference: Frame) -> Frame:
    """On one fixed scale, so that two maps can be compared."""
    levels = (np.maximum(result, reference) - np.minimum(result, reference)).max(axis=2)
    palette = _COLOURS(np.sqrt(np.arange(256) / MOST_LEVELS).clip(max=1), bytes=True)
    return palette[levels, :3]


def _of_files(found: Scoring, places: Sequence[int]) -> Iterator[ShownView]:
    opener = found.scorers[found.lead].opener
    for place in places[: 2 * MOST_VIEWS]:
        stimulus, row = found.rows.stimuli[place], found.table.loc[place]
        if is_splat(stimulus.path):
            continue
        # A scorer without references has not opened them.
        with suppress(GsiqaError):
            media: Media = opener.pair(stimulus) if stimulus.reference else opener.open(stimulus)
            most = found.request.settings.frames if stimulus.reference else 1
            indices = evenly_spread(len(media), most)
            frames = zip(indices, media.frames(indices), strict=True)
            index, both = max(frames, key=lambda each: _energy(each[1]))
            which = "the one that differs most" if stimulus.reference else "the middle one"
            name = f"{row['id']}" + f", frame {index + 1} of {len(media)}, {which}" * (
                len(media) > 1
            )
            reference = both[..., 3:] if stimulus.reference else None
            headline = f"{found.lead} {figure(row[found.lead])}"
            yield ShownView.of(headline, name, both[..., :3], reference)


def _energy(both: Frame) -> float:
    some = both[::2, ::2].astype(np.float32)
    return float(np.square(some[..., :3] - some[..., -3:]).mean())


def _url(pixels: Frame, side: int = LONGEST_SIDE, quality: int = 95) -> str:
    image, buffer = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side))
    image.save(buffer, "JPEG", quality=quality, subsampling=0)
    return data_url("image/jpeg", buffer.getvalue())
