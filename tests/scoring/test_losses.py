import runpy

import pytest
import torch

import gsiqa
from gsiqa import registry
from gsiqa.backbones import resizing
from gsiqa.catalogue import METRICS
from gsiqa.runs.config import compose_recipe, model_names
from tests import commands
from tests.meta_device import as_on_a_gpu
from tests.scoring.pictures import damaged, scene, tensor

LOSSES = [name for name in METRICS if name not in ("vmaf", "brisque", "clipiqa")]
IMAGE_MODELS = [
    name
    for name in model_names()
    if registry.samplers.get(compose_recipe(name)["sampler"]["name"]).kind == "image"
]


@pytest.mark.parametrize("name", LOSSES)
def test_a_step_down_the_gradient_improves_the_metric(metric, name):
    clean = scene() if name in ("ms_ssim", "ms_ssim_sum", "iw_ssim") else scene()[:75, :81]
    spoilt, loss = damaged(clean, 3), gsiqa.as_loss(metric(name)).train()
    render = tensor(spoilt).requires_grad_()
    value, score = loss(render, tensor(clean)), metric(name)(spoilt, clean)
    expected = metric(name).metric.perfect - score if METRICS[name].higher_is_better else score
    expected += abs(spoilt - clean.astype(float)).mean() * (name == "splatqa")
    assert value.item() == pytest.approx(expected, rel=1e-3)
    value.backward()
    assert (render.grad[..., 8:-8, 8:-8] != 0).float().mean() > 0.9
    stepped = (render - 0.004 * render.grad.sign()).clamp(0, 1).detach()
    assert loss(stepped, tensor(clean)) < value
    assert not any(each.training for each in loss.frozen.modules())
    assert not any(weight.requires_grad for weight in loss.parameters())


@pytest.mark.parametrize("name", LOSSES)
def test_gradients_stay_finite_on_flat_and_identical_pictures(metric, name):
    clean = tensor(scene() if "ms_" in name or "iw_" in name else scene()[:75, :81])
    clean[..., :40, :] = 0
    for render in (clean.clone(), torch.full_like(clean, 0.5), 1 - clean):
        gsiqa.as_loss(metric(name))(render.requires_grad_(), clean).backward()
        assert render.grad.isfinite().all()


def test_a_fixed_target_is_measured_once_and_a_changed_one_anew(metric):
    render, target = tensor(scene(1, 40, 40)).requires_grad_(), tensor(scene(2, 40, 40))
    loss, passes = gsiqa.as_loss(metric("lpips_alex")), []
    loss.frozen.backbone.register_forward_hook(lambda *_: passes.append(1))
    values = [loss(render, target) for _ in range(4)]
    sum(values).backward()
    assert len({value.item() for value in values}) == 1 and len(passes) == 4 + 2
    assert loss(render, target.copy_(render.detach())) == 0


def test_a_checkpoints_gradient_reaches_every_pixel(toy_run):
    loss, size = (
        gsiqa.as_loss(toy_run / "best.ckpt"),
        gsiqa.load(toy_run / "best.ckpt").sampler.size,
    )
    render = tensor(scene(0, 230, 301)).requires_grad_()
    loss(render).backward()
    assert torch.nn.functional.max_pool2d(render.grad.abs(), 8).sum(1).all()
    one_crop = scene()[:size, :size]
    assert loss(tensor(one_crop)).item() == pytest.approx(
        -gsiqa.load(toy_run / "best.ckpt")(one_crop)
    )


@pytest.mark.parametrize("model", IMAGE_MODELS)
def test_every_image_model_takes_its_covering_views(model):
    recipe = compose_recipe(model, ["recipe=quick", *commands.TINY[model]])
    sampler = registry.samplers.build(recipe["sampler"])
    torch.manual_seed(0)
    network = registry.networks.build(recipe["network"]).eval().requires_grad_(False)
    for weight in network.parameters():
        if weight.ndim > 1 and not weight.any():  # An untrained head is flat.
            weight.normal_(std=0.01)
    pixels = tensor(scene(0, 150, 170))[0].requires_grad_()
    network(**sampler.cover(pixels[None] - 0.5)).score.mean().backward()
    assert torch.nn.functional.max_pool2d(pixels.grad.abs(), 16).sum(0).all()


def test_a_scorer_without_a_gradient_and_a_wrong_range_are_refused(metric):
    for name in ("vmaf", "brisque"):
        with pytest.raises(gsiqa.GsiqaError, match=f"{name} has no gradient"):
            gsiqa.as_loss(metric(name))
    with pytest.raises(gsiqa.GsiqaError, match="must be from 0 to 1"):
        gsiqa.as_loss("ssim")(tensor(scene()) * 255, tensor(scene()))


def test_the_example_improves_an_image():
    example = runpy.run_path(commands.ROOT / "examples" / "improve_image.py")
    clean = scene()[:64, :64]
    before = damaged(clean, 4)
    after = example["improve"](tensor(before), tensor(clean), "ssim_3dgs", steps=40)
    assert gsiqa.load("psnr")(after, clean) > gsiqa.load("psnr")(before, clean) + 6


@pytest.mark.parametrize("name", ["splatqa", "dists_256", "lpips_vgg", "ssim_3dgs"])
def test_after_its_first_call_a_loss_never_waits_for_the_device(metric, name):
    loss, target = gsiqa.as_loss(metric(name)), tensor(scene()[:40, :48])
    loss(target, target)
    target = torch.empty(1, 3, 300, 400, device="meta")
    render, kept = torch.empty_like(target).requires_grad_(), []
    for step in range(4):
        with as_on_a_gpu(strict=step > 0):
            loss(render, target.mul_(1) if step == 3 else target).backward()
        kept.append(loss._last)
    assert kept[0] is kept[1] is kept[2] is not kept[3]


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
def test_a_gpus_way_to_resize_gives_torchs_values(mode):
    images = tensor(scene())
    expected = torch.nn.functional.interpolate(images, (50, 301), mode=mode, antialias=True)
    torch.testing.assert_close(resizing.by_products(images, (50, 301), mode), expected)
