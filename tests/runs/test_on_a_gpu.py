"""Whole runs on a GPU, under strict determinism, with loader workers and pinned memory."""

import numpy as np
import pytest
import torch
from pytorch_lightning import Callback

import gsiqa
from gsiqa.models import checkpoint
from gsiqa.training.module import QualityModule
from tests import commands

pytestmark = pytest.mark.gpu
ON_GPU = ["trainer.accelerator=gpu", "trainer.precision=auto", "data.workers=2"]


@pytest.mark.parametrize(("model", "kind"), [("hyperiqa", "image"), ("dover", "video")])
def test_a_crashed_run_with_averaging_resumes_exactly(model, kind, tmp_path, request, monkeypatch):
    study, step = request.getfixturevalue(f"{kind}_study"), QualityModule.training_step
    arguments = [*commands.tiny(model), *ON_GPU, "optim.averaging=0.9", "trainer.max_epochs=3"]
    arguments += ["save_minutes=0", "data.repeats=2"]
    commands.train(*arguments, *commands.on_table(study, tmp_path / "whole"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            QualityModule,
            "training_step",
            lambda m, batch, n: 1 / 0 if (m.current_epoch, n) == (1, 1) else step(m, batch, n),
        )
        commands.train(*arguments, *commands.on_table(study, tmp_path / "broken"))
    commands.train(f"resume={tmp_path / 'broken'}")
    whole, resumed = (checkpoint.read(tmp_path / n / "last.ckpt") for n in ("whole", "broken"))
    torch.testing.assert_close(resumed.weights, whole.weights, rtol=0, atol=0)
    assert commands.predictions(tmp_path / "broken").equals(
        commands.predictions(tmp_path / "whole")
    )


def test_from_python_the_gpu_is_the_default_and_its_seed_is_kept(image_study, tmp_path):
    class Watch(Callback):
        def on_train_batch_start(self, trainer, module, batch, index):
            source = trainer.datamodule.source
            self.seen = batch["target"].is_cuda, source.workers > 0, source.on_gpu

    torch.cuda.manual_seed(7)
    before, watch = torch.cuda.get_rng_state(), Watch()
    small = {"recipe": "quick", "model.pretrained": False, "trainer.max_steps": 2}
    small |= {"output_dir": str(tmp_path / "run")}
    run = gsiqa.train("hyperiqa", labels=image_study, overrides=small, callbacks=[watch])
    assert watch.seen == (True, True, True) and run.scorer.device.type == "cuda"
    assert torch.equal(torch.cuda.get_rng_state(), before)

    on_cpu = gsiqa.load(run.folder / "best.ckpt", "cpu", "32-true")
    expected = [on_cpu(image_study.parent / name) for name in run.predictions["id"]]
    assert run.predictions["hyperiqa"].tolist() == pytest.approx(expected, abs=0.05)

    render = torch.rand(1, 3, 300, 400, device="cuda", requires_grad=True)
    gsiqa.as_loss(on_cpu)(render).backward()
    assert render.grad.isfinite().all() and render.grad.any()


def test_a_checkpoints_map_is_the_cpus(image_study, tmp_path):
    commands.train(*commands.tiny("splatqa"), *commands.on_table(image_study, tmp_path), *ON_GPU)
    file = image_study.parent / commands.predictions(tmp_path)["id"][0]
    scorers = (gsiqa.load(tmp_path / "best.ckpt", d, "32-true") for d in ("cuda", "cpu"))
    maps = [scorer.quality_map(file, file).scores for scorer in scorers]
    np.testing.assert_allclose(*maps, atol=0.02)
