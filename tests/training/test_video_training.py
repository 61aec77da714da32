"""What is decoded, extracted and trained when."""

import pytest
import torch

from gsiqa.media.video import PyAvVideo
from gsiqa.models import checkpoint
from gsiqa.models.features import Extractor
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture
def count(monkeypatch, tmp_path):
    monkeypatch.setenv("GSIQA_CACHE", str(tmp_path / "cache"))

    def count(owner, name):
        calls, original = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda self, *a: calls.append(self) or original(self, *a))
        return calls

    return count


def test_one_pass_serves_all_epochs_and_any_cache_gives_the_same_run(video_study, tmp_path, count):
    passes, found, results = count(PyAvVideo, "frames"), [], set()
    # Room for every epoch's views, for two epochs', and for none.
    for name, gigabytes in (("large", 1), ("small", 0.0012), ("none", 0)):
        passes.clear()
        options = ["trainer.max_epochs=4", "data.workers=0", f"data.cache_gb={gigabytes}"]
        table = commands.on_table(video_study, tmp_path / name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GSIQA_CACHE", str(tmp_path / f"cache_{name}"))
            commands.train(*commands.tiny("fastvqa"), *options, *table)
        trained_on = checkpoint.read(tmp_path / name / "best.ckpt").card.training.partitions[
            "train"
        ][0]
        found.append(sum(video.path.name == trained_on for video in passes))
        results.add((tmp_path / name / "predictions.csv").read_text())
    # One more pass fits the scale.
    assert found[0] == 1 + 1 < found[1] < found[2] == 4 + 1
    assert len(results) == 1


def test_frozen_features_are_computed_once(video_study, tmp_path, count):
    extractions = count(Extractor, "__call__")
    arguments = [*commands.tiny("simplevqa"), "trainer.max_epochs=3"]
    commands.train(*arguments, *commands.on_table(video_study, tmp_path / "first"))
    # Three scenes of videos with 8, 12, 16 and 20 frames, and one run of frames for every 8.
    assert len(extractions) == 3 * (1 + 1 + 2 + 2)
    commands.train(
        *arguments, "optim.lr=0.01", *commands.on_table(video_study, tmp_path / "second")
    )
    assert len(extractions) == 18
    commands.train(
        *arguments, "seed=1", *commands.on_table(video_study, tmp_path / "other_weights")
    )
    assert len(extractions) == 36


def test_head_only_epochs_leave_the_backbones_alone(video_study, tmp_path):
    def trained(*options):
        commands.train(*options)
        return torch.load(tmp_path / "last.ckpt", weights_only=True)["state_dict"]

    first = trained(
        *commands.tiny("dover"),
        "optim.head_only_epochs=2",
        "optim.schedule=constant",
        "trainer.max_epochs=1",
        *commands.on_table(video_study, tmp_path),
    )
    second = trained(f"resume={tmp_path}", "trainer.max_epochs=2")
    third = trained(f"resume={tmp_path}", "trainer.max_epochs=3")
    head, backbone = "network.technical.head.1.weight", "network.aesthetic.backbone.stem.weight"
    assert not torch.equal(first[head], second[head])
    assert torch.equal(first[backbone], second[backbone])
    assert not torch.equal(second[backbone], third[backbone])
