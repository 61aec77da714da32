"""Image metrics as modules: batches of pictures in, one score for each out."""

import inspect
from pkgutil import resolve_name

import torch

from gsiqa.backbones.weights import WeightStore
from gsiqa.runtime.hardware import Precision
from gsiqa.scoring.metrics.base import Metric

_CLASSES = {
    "psnr": "psnr:Psnr",
    "ssim": "ssim:Ssim",
    "ssim_3dgs": "ssim:Ssim3dgs",
    "ms_ssim": "ssim:MsSsim",
    "ms_ssim_sum": "ssim:MsSsimSum",
    "iw_ssim": "iw_ssim:IwSsim",
    "vif": "vif:Vif",
    "fsim": "fsim:Fsim",
    "brisque": "brisque:Brisque",
    "lpips_vgg": "lpips:LpipsVgg",
    "lpips_alex": "lpips:LpipsAlex",
    "lpips_3dgs": "lpips:Lpips3dgs",
    "dists": "dists:Dists",
    "dists_256": "dists:Dists256",
    "clipiqa": "clipiqa:ClipIqa",
    "splatqa": "splatqa:SplatQaMetric",
}


def build_metric(
    name: str, weights: WeightStore, device: torch.device, precision: Precision = "auto"
) -> Metric:
    """Frozen, and imported only now, so that PSNR never waits for another metric's library."""
    metric = resolve_name(f"gsiqa.scoring.metrics.{_CLASSES[name]}")
    offered = {"weights": weights, "device": device, "precision": precision}
    wanted = {key: offered[key] for key in inspect.signature(metric).parameters if key in offered}
    # Building draws random weights, which must not move the caller's stream.
    with torch.random.fork_rng(devices=[]):
        return metric(**wanted).to(device).eval().requires_grad_(False)
