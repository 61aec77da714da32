"""The full-reference metrics and losses, against piq and torchmetrics."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import numpy as np
import piq
import timm
import torch
import torchvision
from PIL import Image
from torch import Tensor
from torchmetrics.functional import image as torchmetrics
from torchmetrics.functional.image import dists, lpips
from torchvision.transforms.functional import rgb_to_grayscale, to_tensor

import gsiqa
from benchmarks.inputs import write_renders
from benchmarks.media import sample_file
from benchmarks.timing import Span, best_of
from gsiqa.runtime.hardware import default_device, keep_freed_memory

SIZES = {(400, 300): 24, (1237, 822): 8}
"""With the number of pairs on a CPU. A GPU takes ten times as many."""
PEER_PAIRS = 2
"""A peer takes one pair after another, so its time for each does not depend on their number."""
LOSS_SIZE = (640, 360)

type Row = dict[str, object]
type Peers = dict[str, list[Callable[..., Tensor]]]


def measure() -> Iterator[Row]:
    """Milliseconds a render, from files, under random weights."""
    keep_freed_memory()
    peers, image = _peers(), sample_file("image")
    with TemporaryDirectory() as name:
        _write_weights(weights := Path(name, "weights"))
        for size, count in SIZES.items():
            folder = Path(name, "×".join(map(str, size)))
            count *= 1 if default_device().type == "cpu" else 10
            write_renders(folder, np.asarray(Image.open(image).convert("RGB")), count, size)
            yield from _scores(folder, count, weights, peers)
        yield from _losses(_pair(folder), weights, peers)


def _scores(folder: Path, count: int, weights: Path, peers: Peers) -> Iterator[Row]:
    """Each render has its own reference, as in a 3DGS test set."""
    for name in (*peers, "vif", "vmaf", "splatqa"):
        scorer = gsiqa.load(name, weights=weights)
        scorer(*(each[0] for each in _pair(folder)))
        times = [best_of(2, partial(_loop, peer, folder)) for peer in peers.get(name, ())]
        # Scores that an earlier job has kept must not count.
        with TemporaryDirectory() as cache, mock.patch.dict(os.environ, GSIQA_CACHE=cache):
            span = Span()
            with redirect_stderr(StringIO()), redirect_stdout(StringIO()):
                gsiqa.score(folder, [scorer])
        row = _row(name, folder.name, span.stop().seconds / count, [t / PEER_PAIRS for t in times])
        yield row | {"GPU busy": span.busy}


@torch.no_grad()
def _loop(peer: Callable[..., Tensor], folder: Path) -> list[float]:
    return [float(peer(*_pair(folder, number))) for number in range(PEER_PAIRS)]


def _losses(pair: list[Tensor], weights: Path, peers: Peers) -> Iterator[Row]:
    """Forward and back, towards a target that stays."""
    render, target = (each[..., : LOSS_SIZE[1], : LOSS_SIZE[0]].clone() for each in pair)
    render.requires_grad_()

    def seconds(loss: Callable[..., Tensor], runs: int) -> float:
        return best_of(runs, lambda: loss(render, target).sum().backward())

    for name in ("dists", "lpips_vgg", "splatqa"):
        ours = seconds(gsiqa.as_loss(gsiqa.load(name, weights=weights)), 4)
        theirs = [seconds(peer, 2) for peer in peers.get(name, ())[:1]]
        yield _row(f"{name} as a loss", "×".join(map(str, LOSS_SIZE)), ours, theirs)


def _row(work: str, size: str, ours: float, peers: list[float]) -> Row:
    peer = min(peers, default=np.nan)
    times = {"gsiqa": 1000 * ours, "fastest peer": 1000 * peer}
    return {"work": work, "size": size, **times, "ratio": peer / ours}


def _pair(folder: Path, number: int = 0) -> list[Tensor]:
    pictures = (Image.open(folder / side / f"{number:05}.png") for side in ("renders", "gt"))
    return [to_tensor(each)[None].to(default_device()) for each in pictures]


def _write_weights(folder: Path) -> None:
    folder.mkdir()
    for name, file in (("vgg16", "vgg16.tv_in1k.pth"), ("alexnet", "alexnet.pth")):
        features = torchvision.models.get_model(name).features
        torch.save(features.state_dict(prefix="features."), folder / file)
    mobile = "mobilenetv3_large_100.ra_in1k"
    torch.save(timm.create_model(mobile).state_dict(), folder / f"{mobile}.pth")


def _peers() -> Peers:
    """piq's come first."""

    def on_luma(metric: Callable[..., Any], **options: object) -> Callable[..., Tensor]:
        return lambda *pair: metric(*map(rgb_to_grayscale, pair), data_range=1.0, **options)

    def piqs(metric: type[piq.ContentLoss], learned: object) -> Callable[..., Tensor]:
        with mock.patch.object(torch.hub, "load_state_dict_from_url", return_value=learned):
            # Its DISTS would shrink the pictures first.
            return partial(piq.ContentLoss.forward, metric().to(device))

    device, vgg = default_device(), torchvision.models.vgg16()
    channels = [torch.rand(1, width, 1, 1) for width in (64, 128, 256, 512, 512)]
    with (
        mock.patch.object(dists, "vgg16", return_value=vgg),
        mock.patch.object(piq.perceptual, "vgg16", lambda **_: copy.deepcopy(vgg)),
        # torchmetrics ships its weights in a format that torch no longer loads by default.
        mock.patch.object(torch, "load", partial(torch.load, weights_only=False)),
    ):
        alex, on_vgg = (lpips._NoTrainLpips(net=n, pnet_rand=True) for n in ("alex", "vgg"))
        of_dists = dict.fromkeys(("alpha", "beta"), torch.rand(1, 1475, 1, 1))
        networks: Peers = {
            "lpips_alex": [alex.to(device)],
            "lpips_vgg": [piqs(piq.LPIPS, channels), on_vgg.to(device)],
            "dists": [piqs(piq.DISTS, of_dists), dists.DISTSNetwork().to(device)],
        }
    return {
        "psnr": [piq.psnr, partial(torchmetrics.peak_signal_noise_ratio, data_range=1.0)],
        "ssim": [
            on_luma(piq.ssim, downsample=False),
            on_luma(torchmetrics.structural_similarity_index_measure),
        ],
        "ms_ssim": [
            on_luma(piq.multi_scale_ssim),
            on_luma(torchmetrics.multiscale_structural_similarity_index_measure),
        ],
        "iw_ssim": [on_luma(piq.information_weighted_ssim)],
        "fsim": [piq.fsim],
        **networks,
    }
