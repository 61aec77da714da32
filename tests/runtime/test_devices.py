"""Number formats, and what must hold on a GPU."""

import pytest
import torch

from gsiqa import registry
from gsiqa.backbones.folding import for_scoring
from gsiqa.errors import GsiqaError
from gsiqa.media.base import InMemory
from gsiqa.models import inference
from gsiqa.runs.config import compose_recipe
from gsiqa.runtime.hardware import autocast
from gsiqa.runtime.seeds import generator_for
from tests import commands
from tests.meta_device import as_on_a_gpu
from tests.models import seeded
from tests.studies import noisy

HEADLINE = ["maniqa", "hyperiqa", "dbcnn", "tres", "stairiqa", "musiq", "liqe", "fastvqa", "dover"]


def parts(model, overrides=()):
    recipe = compose_recipe(model, overrides)
    sampler, media = (
        registry.samplers.build(recipe["sampler"]),
        InMemory(noisy(0, 3, (4, 240, 320, 3))),
    )
    drawn = sampler.sample(media, [generator_for(draw) for draw in range(2)])
    views = {n: torch.cat([torch.from_numpy(each[n]) for each in drawn]) for n in drawn[0]}
    return (
        registry.networks.build(recipe["network"]),
        sampler,
        registry.losses.build(recipe["loss"]),
        views,
    )


@pytest.mark.parametrize("model", HEADLINE)
def test_under_bfloat16_scores_stay_float32_and_near(model):
    torch.manual_seed(0)
    network, sampler, _, views = parts(model, ["recipe=quick", *commands.TINY[model]])
    for weight in network.parameters():
        if weight.ndim == 2 and not weight.any():  # A flat head would hide every rounding error.
            torch.nn.init.normal_(weight, std=0.003)
    exact = inference.forward(network.eval(), sampler, views).score
    with autocast("bf16-mixed", torch.device("cpu")):
        rounded = inference.forward(network, sampler, views).score
        folded = inference.forward(for_scoring(network, "bf16-mixed"), sampler, views).score
    torch.testing.assert_close(folded, exact, atol=0.02, rtol=0.02)
    rounded.sum().backward()
    assert rounded.dtype == torch.float32
    torch.testing.assert_close(rounded, exact, atol=0.02, rtol=0.02)
    assert all(w.grad.isfinite().all() for w in network.parameters() if w.requires_grad)


@pytest.mark.parametrize("model", HEADLINE)
def test_a_forward_pass_and_its_loss_need_nothing_of_the_host(model):
    target = torch.empty(2, device="meta")
    network, sampler, loss, views = parts(model, ["recipe=quick", *commands.TINY[model]])
    network, views = network.to("meta"), {name: v[:2].to("meta") for name, v in views.items()}
    for strict in (False, True):
        with as_on_a_gpu(strict):
            assert loss(inference.forward(network, sampler, views), target).is_meta


def test_files_that_share_a_pass_keep_their_scores_and_their_faults(monkeypatch):
    network, sampler, _, views = parts("hyperiqa", ["recipe=quick", *commands.TINY["hyperiqa"]])
    crops, passes = views["crops"], []
    files = [{"crops": each} for each in (crops[:2], crops[2:], crops[:3], crops[1:])]
    alone = [inference.raw_scores(seeded.fill(network), sampler, files[0], "32-true")["score"]]
    alone += [inference.raw_scores(network, sampler, f, "32-true")["score"] for f in files[1:]]

    def then_a_bad_one():
        yield from files
        raise GsiqaError("damaged")

    monkeypatch.setitem(inference.MOST_STIMULI, "cpu", 16)
    network.register_forward_hook(lambda _, __, output: passes.append(len(output.score)))
    found = inference.each_raw_scores(network, sampler, then_a_bad_one(), "32-true")
    torch.testing.assert_close([next(found)["score"] for _ in files], alone, atol=1e-5, rtol=0)
    assert passes == [4, 6] and len(set(alone)) == 4
    with pytest.raises(GsiqaError, match="damaged"):
        next(found)


@pytest.mark.gpu
@pytest.mark.parametrize("model", HEADLINE)
def test_the_gpu_agrees_with_the_cpu(model):
    network, sampler, _, views = parts(model)
    expected = inference.raw_scores(seeded.fill(network), sampler, views, "32-true")["score"]
    for precision, tolerance in (("32-true", 5e-3), ("auto", 5e-2)):
        found = inference.raw_scores(network.cuda(), sampler, views, precision)["score"]
        torch.testing.assert_close(found, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.gpu
@pytest.mark.parametrize("model", HEADLINE)
def test_a_training_step_never_waits_on_the_gpu(model):
    network, sampler, loss, views = parts(model)
    optimizer = torch.optim.AdamW(network.cuda().parameters(), fused=True)
    views, target = {name: view.cuda() for name, view in views.items()}, torch.arange(2.0).cuda()
    # The first step makes the constants. In the second, any wait is an error.
    for mode in ("default", "error"):
        torch.cuda.set_sync_debug_mode(mode)
        try:
            with autocast("auto", target.device):
                output = inference.forward(network, sampler, views)
            value = loss(output, target)
            value.backward()
            optimizer.step()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert value.isfinite()
