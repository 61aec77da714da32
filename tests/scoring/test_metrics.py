"""Each metric against an independent implementation, and on inputs that invite NaN."""

from copy import deepcopy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import piq
import pytest
import torch
from piq.feature_extractors.clip import CLIP
from safetensors.torch import save_file
from scipy.ndimage import gaussian_filter, uniform_filter
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from torchmetrics.functional.image import dists, lpips
from torchvision.transforms.functional import resize, to_pil_image

import gsiqa
from gsiqa.backbones.clip_words import tokenised
from gsiqa.backbones.weights import read_tensors
from gsiqa.catalogue import METRICS
from gsiqa.runtime.process import borrowed_torch
from gsiqa.scoring.metrics import bands, deep_features
from gsiqa.scoring.metrics.base import Picture
from tests.meta_device import as_on_a_gpu
from tests.scoring.pictures import damaged, grey, random_features, save, scene, tensor
from tests.scoring.plain_fsim import plain_fsim
from tests.scoring.plain_iw_ssim import plain_iw_ssim
from tests.scoring.plain_vif import plain_vif

WITH_STAND_INS = [name for name in METRICS if name != "clipiqa"]
EVEN, ODD = scene(), scene(1, 163, 205)


def gaussian_ssim(a, b):
    """scikit-image's SSIM and its structure term, in the paper's settings."""
    paper = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 255}
    return structural_similarity(a, b, **paper), structural_similarity(a, b, K1=1e4, **paper)


@pytest.mark.parametrize("reference", [EVEN, ODD], ids=["even", "odd"])
def test_the_classic_metrics_equal_independent_ones(metric, reference):
    render = damaged(reference, 2)
    a, b, terms = grey(render), grey(reference), []
    expected = {
        "psnr": peak_signal_noise_ratio(reference, render),
        "ssim": gaussian_ssim(a, b)[0],
        "vif": plain_vif(a, b),
        "fsim": plain_fsim(render, reference),
        "iw_ssim": plain_iw_ssim(a, b),
    }
    for scale in range(5):
        terms.append(gaussian_ssim(a, b)[0 if scale == 4 else 1])
        a, b = (uniform_filter(each, 2, origin=-1)[::2, ::2] for each in (a, b))
    weights = np.array([0.0448, 0.2856, 0.3001, 0.2363, 0.1333])
    expected["ms_ssim"] = np.prod(terms**weights)
    expected["ms_ssim_sum"] = np.average(terms, weights=weights)
    found = {name: metric(name)(render, reference) for name in expected}
    assert found == pytest.approx({n: float(v) for n, v in expected.items()}, abs=3e-5)


def test_ssim_3dgs_pads_each_colour_with_zeros(metric):
    x, y = damaged(ODD, 2) / 255, ODD / 255
    mx, my, xx, yy, xy = (
        gaussian_filter(values, 1.5, mode="constant", radius=5, axes=(0, 1))
        for values in (x, y, x * x, y * y, x * y)
    )
    above = (2 * mx * my + 1e-4) * (2 * (xy - mx * my) + 9e-4)
    below = (mx**2 + my**2 + 1e-4) * (xx - mx**2 + yy - my**2 + 9e-4)
    assert metric("ssim_3dgs")(x, y) == pytest.approx((above / below).mean(), abs=1e-5)


def test_fsim_shrinks_a_large_picture_as_the_original_does(metric):
    reference = np.tile(EVEN, (4, 4, 1))[:650, :700]
    pair = damaged(reference, 4), reference
    assert metric("fsim")(*pair) == pytest.approx(plain_fsim(*pair), abs=3e-5)


def test_brisque_equals_piq_under_the_same_regressor(metric, weights, monkeypatch):
    regressor = torch.load(weights / "brisque_svm_weights.pt", weights_only=True)
    monkeypatch.setattr(import_module("piq.brisque"), "load_url", lambda *_, **__: regressor)
    expected = piq.brisque(tensor(grey(EVEN)[..., None]))
    assert metric("brisque")(EVEN) == pytest.approx(float(expected), abs=0.02)


@torch.no_grad()
def test_lpips_and_dists_equal_torchmetrics_on_the_same_backbones(metric, monkeypatch):
    monkeypatch.setattr(lpips, "_get_tv_model_features", lambda n, *_: random_features(n).features)
    monkeypatch.setattr(dists, "vgg16", lambda **_: random_features("vgg16"))
    monkeypatch.setitem(bands.VALUES_IN_A_BAND, "cpu", 30_000)
    monkeypatch.setattr(deep_features, "VALUES_IN_A_PIECE", 10_000)
    # Recent PyTorch refuses the old format of torchmetrics' own files.
    reading = SimpleNamespace(**vars(torch) | {"load": lambda path, **_: read_tensors(Path(path))})
    for peer in (lpips, dists):
        monkeypatch.setattr(peer, "torch", reading)
    reference = ODD[:139, :85]
    render = damaged(reference, 3)
    pair, vgg = (tensor(render), tensor(reference)), lpips._NoTrainLpips(net="vgg")
    expected = {
        "lpips_vgg": vgg(*pair, normalize=True),
        "lpips_3dgs": vgg(*pair, normalize=False),
        "lpips_alex": lpips._NoTrainLpips(net="alex")(*pair, normalize=True),
        "dists": dists.DISTSNetwork()(*pair),
    }
    found = {name: metric(name)(render, reference) for name in expected}
    assert found == pytest.approx({n: float(v) for n, v in expected.items()}, rel=1e-3)


@pytest.mark.parametrize("name", ["dists", "lpips_vgg"])
def test_bfloat16_stays_within_five_in_the_fourth_digit(weights, name, monkeypatch):
    def as_the_hardware(maps, weight, bias=None, *options):
        """Sums in float32. A processor without bfloat16 would take minutes."""
        used.add(maps.dtype)
        bias = bias if bias is None else bias.float()
        return torch.conv2d(maps.float(), weight.float(), bias, *options).to(maps.dtype)

    used, clean = set(), scene(4, 208, 200)
    exact = gsiqa.load(name, "cpu", "32-true", weights=weights)(damaged(clean), clean)
    monkeypatch.setattr(torch.nn.functional, "conv2d", as_the_hardware)
    monkeypatch.setattr(deep_features, "has_bfloat16", lambda _: True)
    found = gsiqa.load(name, "cpu", weights=weights)(damaged(clean), clean)
    assert torch.bfloat16 in used and found == pytest.approx(exact, abs=5e-4)


def test_dists_256_shrinks_as_pillow_does(metric):
    reference = scene(2, 300, 330)
    pair = damaged(reference, 3), reference
    small = (resize(to_pil_image(each), 256) for each in pair)
    assert metric("dists_256")(*pair) == pytest.approx(metric("dists")(*small), abs=1e-3)


@torch.no_grad()
def test_clipiqa_equals_piqs_clip_under_the_same_weights(tmp_path):
    torch.manual_seed(0)
    clip = CLIP(1024, 224, (3, 4, 6, 3), 64, None, 77, 49408, 512, 8, 12).eval()
    state = {name: value.half() for name, value in clip.state_dict().items()}
    clip.load_state_dict(state)
    save_file(state, tmp_path / "resnet50_clip.openai.safetensors")
    tokens = tokenised(["Good photo.", "Bad photo."])
    mean = torch.tensor([0.48145466, 0.4578275, 0.40821073]).view(3, 1, 1)
    std = torch.tensor([0.26862954, 0.26130258, 0.27577711]).view(3, 1, 1)
    padded = torch.nn.functional.pad(tokens, (0, 77 - tokens.shape[1]))
    logits, _ = clip((tensor(ODD) - mean) / std, padded, pos_embedding=False)
    scorer = gsiqa.load("clipiqa", "cpu", weights=tmp_path)
    assert scorer(ODD) == pytest.approx(float(logits.softmax(1)[0, 0]), abs=1e-4)


@pytest.mark.parametrize("name", WITH_STAND_INS)
def test_awkward_pictures_give_a_number_or_a_message(metric, name):
    scorer, picture = metric(name), EVEN[:161, :162]
    black, white = np.zeros_like(picture), np.full_like(picture, 255)
    tiny = [(picture[:n, :n], 255 - picture[:n, :n]) for n in (1, 8, 11, 16, 31, 32, 72)]
    large = [(black, black), (white, white), (picture, black), (255 - picture, picture)]
    if "lpips" in name or "dists" in name:
        large = [(a[:40, :40], b[:40, :40]) for a, b in large]
    for pair in (*tiny, *large):
        try:
            assert np.isfinite(scorer(*pair))
        except gsiqa.GsiqaError as error:
            assert name in str(error)


@pytest.mark.parametrize("name", [n for n in WITH_STAND_INS if METRICS[n].needs_reference])
def test_identical_is_best_and_more_damage_is_worse(metric, name):
    reference = EVEN if "ssim" in name or name == "vmaf" else EVEN[:80, :80]
    scores = [
        metric(name)(r, reference) for r in (reference, damaged(reference), damaged(reference, 4))
    ]
    assert scores == sorted(set(scores), reverse=METRICS[name].higher_is_better)
    best = {"psnr": 100, "vmaf": 97.4, "splatqa": 10}.get(
        name, float(METRICS[name].higher_is_better)
    )
    assert scores[0] == pytest.approx(best, abs=0.1 if name == "vmaf" else 1e-5)


@pytest.mark.parametrize("name", ["psnr", "vif", "vmaf", "brisque", "lpips_alex"])
def test_a_file_an_array_and_a_tensor_score_alike(metric, name, tmp_path):
    pair = damaged(EVEN), EVEN
    files = [save(tmp_path / f"{i}.png", each) for i, each in enumerate(pair)]
    forms = [files, pair, [*map(tensor, pair)], (str(files[0]), tensor(EVEN)[0])]
    assert len({metric(name)(*form) for form in forms}) == 1


def test_grey_and_transparent_pictures_are_read_as_they_look(metric, tmp_path):
    one = EVEN[..., 0]
    assert metric("psnr")(one, np.dstack([one] * 3)) == 100
    clear = save(tmp_path / "clear.png", np.dstack([EVEN, np.zeros_like(one)]))
    assert metric("psnr")(clear, np.zeros_like(EVEN)) == 100
    assert gsiqa.load("psnr", background="white")(clear, np.full_like(EVEN, 255)) == 100


def test_what_cannot_be_compared_is_refused(metric, tmp_path):
    faults = {
        "from 0 to 1": (2 * tensor(EVEN) - 1, EVEN),
        "needs a reference": (EVEN,),
        "192×176 and 205×163": (EVEN, ODD),
        "a batch or a video": (np.stack([EVEN] * 2), EVEN),
    }
    for cause, arguments in faults.items():
        with pytest.raises(gsiqa.GsiqaError, match=cause):
            metric("psnr")(*arguments)
    with pytest.raises(gsiqa.GsiqaError, match="Did you mean 'dists'"):
        gsiqa.load("dist")
    with pytest.raises(gsiqa.GsiqaError, match=r"vgg16.tv_in1k cannot be had(.|\n)*--weights DIR"):
        gsiqa.load("dists", weights=tmp_path)


@pytest.mark.parametrize("name", ["psnr", "ssim_3dgs", "ms_ssim", "lpips_alex", "dists_256"])
def test_a_metric_needs_nothing_of_the_host(metric, name):
    moved, pixels = deepcopy(metric(name).metric).to("meta"), tensor(ODD).to("meta")
    for strict in (False, True):
        with as_on_a_gpu(strict):
            assert moved.measure(Picture(pixels), Picture(pixels)).is_meta


def test_fsim_leaves_strict_determinism_on(metric):
    with borrowed_torch():
        torch.use_deterministic_algorithms(True)
        assert metric("fsim")(ODD, ODD) == pytest.approx(1)
        assert torch.get_deterministic_debug_mode() == 2
