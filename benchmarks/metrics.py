"""The full-reference metrics, 20 renders to a reference, against piq and torchmetrics."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import piq
import torch
import torchvision
from PIL import Image
from torchmetrics.functional import image as torchmetrics
from torchmetrics.functional.image import dists, lpips
from torchvision.transforms.functional import rgb_to_grayscale, to_tensor

import gsiqa
from benchmarks.media import sample_file
from benchmarks.timing import Span, best_of
from gsiqa.runtime.hardware import default_device, keep_freed_memory

RENDERS = 20


def measure() -> Iterator[dict[str, object]]:
    """Milliseconds a render, under random weights. Only gsiqa's include reading the files."""
    keep_freed_memory()
    with TemporaryDirectory() as name:
        folder, reference = Path(name), sample_file("image")
        _write_inputs(folder, reference)
        files = folder / "renders" / "0.png", reference
        pair = [to_tensor(Image.open(f).convert("RGB"))[None].to(default_device()) for f in files]
        with torch.no_grad():
            # The peers share nothing between pairs, so one pair gives their time.
            theirs = {
                metric: min(best_of(2, partial(peer, *pair)) for peer in peers)
                for metric, peers in _peers().items()
            }
        for names in [*([name] for name in (*theirs, "vif", "vmaf")), list(theirs)]:
            scorers = [gsiqa.load(name, weights=folder) for name in names]
            scorers[0](*files)
            span = Span()
            gsiqa.score(folder / "renders", scorers, reference)
            ours = span.stop().seconds / RENDERS
            peer = sum(theirs.get(name, np.nan) for name in names)
            title = names[0] if len(names) == 1 else "all that have a peer"
            times = {"gsiqa": 1000 * ours, "fastest peer": 1000 * peer}
            yield {"metric": title, **times, "ratio": peer / ours, "GPU busy": span.busy}


def _write_inputs(folder: Path, reference: Path) -> None:
    for name, file in (("vgg16", "vgg16.tv_in1k.pth"), ("alexnet", "alexnet.pth")):
        features = torchvision.models.get_model(name).features
        torch.save(features.state_dict(prefix="features."), folder / file)
    (folder / "renders").mkdir()
    pixels = np.asarray(Image.open(reference).convert("RGB"))
    for number in range(RENDERS):
        noisy = pixels + np.random.default_rng(number).normal(0, 2, pixels.shape)
        render = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
        render.save(folder / "renders" / f"{number}.png", compress_level=1)


def _peers() -> dict[str, list[Callable[..., object]]]:
    def on_luma(metric: Callable[..., object], **options: object) -> Callable[..., object]:
        return lambda *pair: metric(*map(rgb_to_grayscale, pair), data_range=1.0, **options)

    device = default_device()
    with (
        mock.patch.object(dists, "vgg16", lambda **_: torchvision.models.vgg16()),
        # torchmetrics ships its weights in a format that torch no longer loads by default.
        mock.patch.object(torch, "load", partial(torch.load, weights_only=False)),
    ):
        networks: dict[str, list[Callable[..., object]]] = {
            f"lpips_{net}": [lpips._NoTrainLpips(net=net, pnet_rand=True).to(device)]
            for net in ("alex", "vgg")
        }
        networks["dists"] = [dists.DISTSNetwork().to(device)]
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
