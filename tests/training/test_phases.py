"""Head-only epochs with an optimiser of their own, as DBCNN has."""

import pandas as pd
import pytest
import torch

from gsiqa.models import checkpoint
from gsiqa.training.module import QualityModule
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")

STEPS = 4


def arguments(study, folder):
    phases = ["optim.head_only_epochs=1", "optim.head_only_name=sgd", "optim.head_only_lr=0.05"]
    main = ["optim.name=adam", "optim.lr=0.001", "optim.warmup_epochs=0", "trainer.max_epochs=2"]
    saves = ["save_minutes=0", "data.batch_size=6", "sampler.train_crops=1"]
    streams = ["network.convolutions=1", "network.distortion_backbone=scnn"]
    return [
        *commands.tiny("dbcnn"),
        *streams,
        *phases,
        *main,
        *saves,
        *commands.on_table(study, folder),
    ]


def test_the_optimiser_changes_once_and_a_run_resumes_on_either_side(
    image_study, tmp_path, monkeypatch
):
    step, seen, stops = QualityModule.training_step, [], []

    def watched(module, *batch):
        if module.global_step in stops:
            raise InterruptedError(stops.pop())
        (optimizer,) = module.trainer.optimizers
        tuned = all(weight.requires_grad for weight in module.network.parameters())
        seen.append((type(optimizer).__name__, optimizer.param_groups[0]["lr"], tuned))
        return step(module, *batch)

    monkeypatch.setattr(QualityModule, "training_step", watched)
    commands.train(*arguments(image_study, tmp_path / "whole"))
    cosine = [pytest.approx(1e-3 * share, abs=1e-6) for share in (1, 0.8536, 0.5, 0.1464)]
    assert seen == [("SGD", 0.05, False)] * STEPS + [("Adam", rate, True) for rate in cosine]

    stops += [STEPS + 2, STEPS, 2]
    command = arguments(image_study, tmp_path / "broken")
    while stops:
        with pytest.raises(InterruptedError):
            commands.train(*command)
        command = [f"resume={tmp_path / 'broken'}"]
    commands.train(*command)
    runs = tmp_path / "whole", tmp_path / "broken"
    pd.testing.assert_frame_equal(*(pd.read_csv(run / "history.csv") for run in runs))
    torch.testing.assert_close(*(checkpoint.read(run / "last.ckpt").weights for run in runs))
