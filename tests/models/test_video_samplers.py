import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.media.base import InMemory
from gsiqa.models.samplers.all_frames import AllFrames
from gsiqa.models.samplers.fragments import Fragments, FragmentsAndResized
from gsiqa.models.samplers.key_frames import KeyFrames
from gsiqa.models.samplers.video import segment_runs


class Labelled:
    """Each pixel holds its frame, row and column. Counts the passes made over it."""

    def __init__(self, length, height, width):
        self.length, self.grid, self.passes = length, np.mgrid[:height, :width], 0

    def __len__(self):
        return self.length

    def frames(self, indices):
        assert list(indices) == sorted(set(indices))
        self.passes += 1
        for index in indices:
            yield np.dstack([0 * self.grid[0] + index, *self.grid]).astype(np.uint8)


def test_runs_follow_the_authors_rule():
    assert segment_runs(600, 4, 32, 2, None)[:, 0].tolist() == [43, 193, 343, 493]
    starts = np.array(
        [segment_runs(600, 4, 32, 2, np.random.default_rng(s))[:, 0] for s in range(900)]
    )
    assert (starts.min(0).tolist(), starts.max(0).tolist()) == (
        [0, 150, 300, 450],
        [85, 235, 385, 535],
    )
    assert segment_runs(5, 1, 4, 2, None).tolist() == [[0, 2, 4, 1]]


def test_fragments_are_native_patches_from_their_own_cells_that_hold_still():
    sampler = Fragments(grid=2, frames=4, realign=2)
    (views,) = sampler.sample(Labelled(40, 150, 250), [np.random.default_rng(1)])
    clip = views["fragments"][0].astype(int)
    assert np.diff(clip[:, 0, 0, 0]).tolist() == [2, 2, 2]
    for row, column in np.ndindex(2, 2):
        patch = clip[:, 32 * row : 32 * row + 32, 32 * column : 32 * column + 32]
        assert (patch[..., 1] // 75 == row).all() and (patch[..., 2] // 125 == column).all()
        assert (np.diff(patch[..., 1], axis=1) == 1).all() and (np.diff(patch[..., 2]) == 1).all()
    assert (clip[0, ..., 1:] == clip[1, ..., 1:]).all() and (
        clip[1, ..., 1:] != clip[2, ..., 1:]
    ).any()


def test_one_pass_serves_every_branch_and_draw_as_separate_passes_would():
    sampler = FragmentsAndResized(grid=2, frames=4, resized_size=32, resized_frames=4)
    video = Labelled(60, 90, 120)
    together = sampler.sample(video, [None, *map(np.random.default_rng, range(5))])
    assert video.passes == 1
    (alone,) = sampler.sample(video, [np.random.default_rng(3)])
    assert all((alone[name] == together[4][name]).all() for name in ("fragments", "resized"))


def test_the_resized_view_is_not_antialiased():
    frame = np.random.default_rng(0).integers(256, size=(200, 300, 3), dtype=np.uint8)
    sampler = FragmentsAndResized(grid=1, frames=2, resized_size=32, resized_frames=2)
    (views,) = sampler.sample(InMemory([frame]), [None])
    expected = F.interpolate(
        torch.tensor(frame).permute(2, 0, 1)[None].float(), 32, mode="bilinear"
    )
    assert np.abs(views["resized"][0, 0] - expected[0].permute(1, 2, 0).numpy()).max() <= 1.01


@pytest.mark.parametrize(
    "sampler",
    [
        FragmentsAndResized(grid=2, frames=8, runs=2, resized_size=16, resized_frames=8),
        KeyFrames(every=4, train_frames=3, short_side=40, size=32, motion_frames=4, motion_size=8),
    ],
)
@given(length=st.integers(1, 20), height=st.integers(2, 90), width=st.integers(20, 90))
def test_short_and_small_clips_give_views_of_the_usual_shape(sampler, length, height, width):
    (usual,) = sampler.sample(Labelled(30, 100, 100), [np.random.default_rng(0)])
    (views,) = sampler.sample(Labelled(length, height, width), [np.random.default_rng(0)])
    assert {n: v.shape for n, v in views.items()} == {n: v.shape for n, v in usual.items()}


def test_features_come_in_order_from_the_same_pass():
    def first_pixels(chunk):
        return chunk.reshape(len(chunk), -1, *chunk.shape[-3:])[:, :, 0, 0, 0]

    video = Labelled(65, 20, 20)
    sampler = KeyFrames(short_side=8, size=8, motion_frames=40, motion_size=4)
    (views,), features = sampler.sample_with_features(video, [None], first_pixels)
    assert (video.passes, views["frames"][0, :, 0, 0, 0].tolist()) == (1, [0, 30])
    assert features.tolist() == [list(range(40)), [*range(30, 65), *[64] * 5]]
    _, features = AllFrames().sample_with_features(video, [None], first_pixels)
    assert features.ravel().tolist() == list(range(65))
