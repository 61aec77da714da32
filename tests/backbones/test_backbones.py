import pytest
import timm
import torch
from safetensors.torch import save_file
from torchvision.models.video import swin3d_t

from gsiqa.backbones import attention, window_attention
from gsiqa.backbones.folding import for_scoring
from gsiqa.backbones.resnet import ResNetStages, mean_and_deviation
from gsiqa.backbones.swin_weights import KINETICS
from gsiqa.backbones.video_convnext import VideoConvNext
from gsiqa.backbones.video_swin import VideoSwin
from gsiqa.backbones.vit import VitBlocks
from gsiqa.backbones.weights import WeightStore
from gsiqa.errors import GsiqaError
from tests.models import seeded

SWIN = "swin_tiny_patch4_window7_224.ms_in1k"


def published(folder, name):
    """A timm model with seeded weights, saved where `model.pretrained=DIR` looks."""
    model = seeded.fill(timm.create_model(name))
    save_file(model.state_dict(), folder / f"{name}.safetensors")
    return model


def loaded(backbone, folder):
    backbone.load_pretrained(WeightStore(folder))
    return backbone.eval()


@torch.no_grad()
def test_kinetics_weights_give_torchvisions_features(tmp_path):
    theirs = seeded.fill(swin3d_t())
    torch.save(theirs.state_dict(), tmp_path / f"{KINETICS}.pth")
    ours = loaded(VideoSwin(KINETICS, (32, 224, 224), (8, 7, 7), (2, 2), gated=False), tmp_path)
    clip = seeded.picture("clip", 1, 3, 32, 224, 224)
    expected = ours.norm(theirs.features[:3](theirs.patch_embed(clip))).flatten(1, 3)
    torch.testing.assert_close(ours(clip), expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_an_inflated_swin_sees_a_still_clip_as_timm_sees_the_image(tmp_path):
    theirs, image = published(tmp_path, SWIN), seeded.picture("image", 1, 3, 224, 224)
    ours = loaded(VideoSwin(SWIN, (4, 224, 224), (2, 7, 7), (2, 2, 6, 2), gated=True), tmp_path)
    found = ours(image.unsqueeze(2).expand(-1, -1, 4, -1, -1))[:, :49]
    torch.testing.assert_close(
        found, theirs.forward_features(image).flatten(1, 2), atol=1e-4, rtol=1e-4
    )


@torch.no_grad()
def test_an_inflated_convnext_sees_a_still_clip_as_timm_sees_the_image(tmp_path):
    name, image = "convnext_tiny.fb_in1k", seeded.picture("image", 1, 3, 32, 32)
    theirs, ours = published(tmp_path, name), loaded(VideoConvNext(name, (3, 3, 9, 3)), tmp_path)
    # Six blocks span time, so the middle of 13 steps never meets the padding.
    found = ours(image.unsqueeze(2).expand(-1, -1, 26, -1, -1))[:, 6]
    torch.testing.assert_close(
        found,
        theirs.forward_head(theirs.forward_features(image), pre_logits=True),
        atol=1e-4,
        rtol=1e-4,
    )


def test_convnext_v2_and_a_shortened_vit_take_timms_weights(tmp_path):
    femto, vit = "convnextv2_femto.fcmae_ft_in1k", "vit_tiny_patch16_224.augreg_in21k_ft_in1k"
    theirs, ours = published(tmp_path, femto), loaded(VideoConvNext(femto, (2, 2)), tmp_path)
    assert torch.equal(ours.stages[1][1].mlp.norm.beta, theirs.stages[1].blocks[1].mlp.grn.bias)
    theirs, ours = published(tmp_path, vit), loaded(VitBlocks(vit, 64, (0, 1)), tmp_path)
    assert torch.equal(ours.model.blocks[1].mlp.fc1.weight, theirs.blocks[1].mlp.fc1.weight)
    assert ours(torch.zeros(1, 3, 64, 64)).shape == (1, 2 * 192, 16)


@pytest.mark.parametrize("at_once", [1, 100, 10**6])
def test_attention_in_pieces_has_the_gradients_of_the_plain_formula(monkeypatch, at_once):
    monkeypatch.setattr(attention, "CPU_SCORES_AT_ONCE", at_once)
    query, key, value = (seeded.normal(n, (3, 4, 6, 8)).double().requires_grad_() for n in "qkv")
    bias = seeded.normal("bias", (4, 2, 5, 2)).double().requires_grad_()
    time, place = torch.arange(6) // 2, torch.arange(6) % 2
    full = bias[:, place[:, None], time - time[:, None] + 2, place]
    plain = (query @ key.mT / 8**0.5 + full).softmax(-1) @ value
    inputs, weights = (query, key, value, bias), seeded.normal("out", plain.shape)
    for attend in (window_attention.attend, window_attention.at_once):
        out = attend(*inputs)
        torch.testing.assert_close(out, plain)
        expected = torch.autograd.grad((plain * weights).sum(), inputs, retain_graph=True)
        torch.testing.assert_close(torch.autograd.grad((out * weights).sum(), inputs), expected)


@pytest.mark.parametrize("at_once", [1, 100, 300, 10**6])
@pytest.mark.parametrize("mask", [None, "bias", "keys"])
def test_plain_attention_is_torchs(monkeypatch, at_once, mask):
    monkeypatch.setattr(attention, "CPU_SCORES_AT_ONCE", at_once)
    monkeypatch.setattr(attention, "plain_is_faster", lambda _: True)
    inputs = [seeded.normal(n, (3, 4, 6, 8)).double().requires_grad_() for n in "qkv"]
    keys = (torch.arange(6) < torch.tensor([[6], [1], [4]]))[:, None, None]
    mask = {"bias": seeded.normal("bias", (1, 4, 6, 6)).double(), "keys": keys}.get(mask)
    ways = attention.attention, torch.nn.functional.scaled_dot_product_attention
    outputs = [way(*inputs, mask) for way in ways]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(o.square().sum(), inputs) for o in outputs))


def test_checkpointed_gradients_are_the_same_gradients():
    gradients, clip = [], seeded.picture("clip", 1, 3, 8, 32, 32)
    for checkpointed in (False, True):
        swin = seeded.fill(VideoSwin(KINETICS, (8, 32, 32), (2, 2, 2), (2, 2), True, checkpointed))
        swin(clip).pow(3).sum().backward()
        gradients.append([weight.grad for weight in swin.parameters()])
    torch.testing.assert_close(*gradients)


@torch.no_grad()
def test_folding_norms_keeps_the_output_and_the_original():
    resnet, image = seeded.fill(ResNetStages("resnet18.a1_in1k")), seeded.picture("i", 1, 3, 64, 64)
    folded = for_scoring(resnet)
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in folded.modules())
    assert isinstance(resnet.model.bn1, torch.nn.BatchNorm2d)
    torch.testing.assert_close(folded(image), resnet(image), atol=1e-4, rtol=1e-4)


def test_a_closed_channel_has_a_finite_gradient():
    maps = (
        seeded.normal("maps", (1, 2, 3, 3))
        .mul(torch.tensor([1, 0])[:, None, None])
        .requires_grad_()
    )
    pooled = mean_and_deviation(maps)
    torch.testing.assert_close(pooled[:, 2:], maps.std((2, 3)))
    assert torch.autograd.grad(pooled.sum(), maps)[0].isfinite().all()


@pytest.mark.parametrize("name", ["hf-hub:someone/model", "local-dir:model", "resnet50"])
def test_only_timms_own_tagged_names_are_backbones(name):
    with pytest.raises(GsiqaError, match="weight tag"):
        ResNetStages(name)


def test_weights_of_another_network_are_refused(tmp_path):
    torch.save({"conv1.weight": torch.zeros(1)}, tmp_path / "resnet18.a1_in1k.pth")
    with pytest.raises(GsiqaError, match="does not fit"):
        loaded(ResNetStages("resnet18.a1_in1k"), tmp_path)
