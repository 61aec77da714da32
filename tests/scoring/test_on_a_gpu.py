"""Metrics on a GPU give the CPU's values, whatever the caller has set."""

import numpy as np
import pytest
import torch

import gsiqa
from gsiqa.catalogue import METRICS
from tests.scoring.pictures import damaged, scene, tensor

pytestmark = pytest.mark.gpu
WITH_STAND_INS = [name for name in METRICS if name != "clipiqa"]
CLEAN = scene(1, 263, 305)
SPOILT = damaged(CLEAN, 2)


@pytest.fixture(autouse=True)
def strict_and_hasty():
    """As in a run of eval.py, or in a script that has asked for TF32."""
    earlier = torch.get_deterministic_debug_mode(), torch.get_float32_matmul_precision()
    torch.set_deterministic_debug_mode("error")
    torch.set_float32_matmul_precision("high")
    yield
    torch.set_deterministic_debug_mode(earlier[0])
    torch.set_float32_matmul_precision(earlier[1])


@pytest.mark.parametrize("name", WITH_STAND_INS)
def test_values_and_maps(metric, weights, name):
    on_gpu, on_cpu = gsiqa.load(name, "cuda", weights=weights), metric(name)
    with torch.autocast("cuda"):
        assert on_gpu(SPOILT, CLEAN) == pytest.approx(on_cpu(SPOILT, CLEAN), abs=1e-4, rel=1e-5)
    if on_cpu.has_maps:
        maps = [scorer.quality_map(SPOILT, CLEAN).scores for scorer in (on_gpu, on_cpu)]
        np.testing.assert_allclose(*maps, atol=5e-3)


@pytest.mark.parametrize("name", [n for n in WITH_STAND_INS if n not in ("vmaf", "brisque")])
def test_losses_and_their_gradients(metric, name):
    loss, found = gsiqa.as_loss(metric(name)), []
    for device in ("cuda", "cpu"):
        render = tensor(SPOILT).to(device).requires_grad_()
        (value := loss(render, tensor(CLEAN).to(device))).backward()
        found.append((value.item(), render.grad.cpu().flatten()))
    values, gradients = zip(*found, strict=True)
    assert values[0] == pytest.approx(values[1], abs=5e-4)
    assert torch.cosine_similarity(*gradients, dim=0, eps=1e-20) > 0.99
