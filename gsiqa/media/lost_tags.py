"""The colour tags of a render and its reference, where a video does not state them all.

Copying a video can lose its tags, and encoding frames without any gives BT.601. The same file
may have come about either way, so the first frames decide.
"""

from itertools import product

import numpy as np
from av.video.reformatter import VideoReformatter

from gsiqa.media.base import Media
from gsiqa.media.video import PyAvVideo
from gsiqa.media.yuv import BT601, BT709, ColourTags

CLEARLY_CLOSER = 0.7
"""The share of the likeliest tags' squared error below which others are taken."""

type Tags = ColourTags | None


def matched_tags(render: Media, reference: Media) -> tuple[Tags, Tags]:
    """For each, None where it is read as it would be on its own."""
    own, other = (m.tags if isinstance(m, PyAvVideo) else None for m in (render, reference))
    choices = list(product(_choices(own, other, True), _choices(other, own, False)))
    best = choices[_closest(render, reference, choices) if len(choices) > 1 else 0]
    return _if_changed(own, best[0]), _if_changed(other, best[1])


def _if_changed(stated: Tags, found: Tags) -> Tags:
    return None if found == _choices(stated, None, False)[0] else found


def _closest(render: Media, reference: Media, choices: list[tuple[Tags, Tags]]) -> int:
    renders = _first_frames(render, {own for own, _ in choices})
    references = _first_frames(reference, {other for _, other in choices})
    pairs = [(renders[own], references[other]) for own, other in choices]
    if any(a.shape != b.shape for a, b in pairs):
        return 0
    errors = [np.square(np.subtract(a[::3], b[::3], dtype=np.float32)).mean() for a, b in pairs]
    return int(np.argmin(errors)) if min(errors) < CLEARLY_CLOSER * errors[0] else 0


def _first_frames(media: Media, choices: set[Tags]) -> dict[Tags, np.ndarray]:
    if not (isinstance(media, PyAvVideo) and media.tags):
        return {None: next(media.frames([0]))[..., :3]}
    frame = next(media.decoded([0]))
    found: dict[Tags, np.ndarray] = {}
    for tags in filter(None, choices):
        tags.mark(frame)
        found[tags] = media.pixels(frame, VideoReformatter())[..., :3]
    return found


def _choices(own: Tags, other: Tags, follows: bool) -> list[Tags]:
    """The likeliest first. `other` is None for RGB, from which `own` may have been encoded."""
    if own is None:
        return [None]
    if other is None:
        matrices, ranges = [BT601, BT709], [False]
        sitings = [own.siting, ColourTags().siting]
    else:
        matrices, ranges = [other.matrix or BT601, BT601], [bool(other.full_range), False]
        # H.264 and H.265 imply a siting whatever their samples are, so even a stated one may yield.
        sitings = [other.siting, own.siting] if follows else [own.siting]
    found = product(
        [own.matrix] if own.matrix else matrices,
        ranges if own.full_range is None else [own.full_range],
        sitings,
    )
    return [ColourTags(*tags) for tags in dict.fromkeys(found)]
