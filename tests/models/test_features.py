"""Cached features serve only a run that would compute the same."""

from dataclasses import replace
from threading import current_thread

import numpy as np
import pytest
import torch
from torch import nn

from gsiqa.backbones.frozen import Frozen
from gsiqa.manifest import Stimulus
from gsiqa.media.base import Preparation
from gsiqa.media.cache import ArrayCache
from gsiqa.media.opener import Opener
from gsiqa.models.features import Extractor
from gsiqa.models.samplers.all_frames import AllFrames
from gsiqa.models.video_views import VideoViews
from gsiqa.models.views import ViewSource

CHANGES = {
    "weights": {"seed": 1},
    "an option that is no weight": {"stride": 2},
    "the pooling's code": {"pool": lambda maps: maps.amax((2, 3))},
    "precision": {"precision": "bf16-mixed"},
    "frames": {"sampler": AllFrames(stride=2)},
    "normalisation": {"sampler": AllFrames(mean=(0.5, 0.5, 0.5))},
    "preparation": {"preparation": Preparation(resize=40)},
}
PLAIN = {
    "seed": 0,
    "stride": 1,
    "pool": lambda maps: maps.mean((2, 3)),
    "precision": "32-true",
    "sampler": AllFrames(),
    "preparation": Preparation(),
}


def views(cache, seed, stride, pool, precision, sampler, preparation):
    torch.manual_seed(seed)
    extractor = Extractor(Frozen(nn.Conv2d(3, 4, 3, stride), pool), sampler, precision)
    return VideoViews(sampler, Opener(preparation, cache), extractor)


def test_threads_make_the_features_that_one_does(video_study, tmp_path):
    plain, threads = views(ArrayCache(tmp_path, 0), **PLAIN), set()
    files = [Stimulus(file) for file in sorted(video_study.parent.glob("*.mkv"))[:5]]
    expected = [plain.evaluation(file, keep=False)["features"] for file in files]
    plain.extractor.frozen.register_forward_hook(lambda *_: threads.add(current_thread()))
    source = ViewSource(plain.sampler, plain.opener, plain.extractor, workers=3)
    np.testing.assert_equal([v["features"].numpy() for v in source.evaluations(files)], expected)
    assert threads and current_thread() not in threads


@pytest.mark.parametrize("change", CHANGES)
def test_features_computed_another_way_are_not_reused(change, video_study, tmp_path, monkeypatch):
    cache, video = ArrayCache(tmp_path, 1e9), Stimulus(video_study.parent / "s0_1.mkv")
    first = views(cache, **PLAIN).evaluation(video, keep=True)["features"]
    changed = views(cache, **PLAIN | CHANGES[change])
    uncached = replace(changed, opener=replace(changed.opener, cache=ArrayCache(tmp_path, 0)))
    found, expected = (each.evaluation(video, True)["features"] for each in (changed, uncached))
    assert np.array_equal(found, expected) and not np.array_equal(found, first)

    monkeypatch.setattr(Opener, "open", None)
    assert np.array_equal(views(cache, **PLAIN).evaluation(video, True)["features"], first)
