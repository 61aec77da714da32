"""What each metric's name means. Statistics read this too, so nothing heavy is imported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    definition: str
    higher_is_better: bool = True
    needs_reference: bool = True
    weights: str = "none"


SHIPPED = "splatqa"
"""The scorer whose weights come with the package."""
SPLATQA_BOUND = 9.0
"""The least mean score that `gsiqa shrink` accepts unless told. docs/splatqa.md says why."""

METRICS = {
    SHIPPED: Entry(
        "gsiqa's own, 0 to 10, learned from computed labels",
        weights="shipped, on mobilenetv3_large_100.ra_in1k",
    ),
    "psnr": Entry("RGB jointly, in dB, at most 100"),
    "ssim": Entry("rounded luma, 11×11 Gaussian, valid region, no downsampling"),
    "ssim_3dgs": Entry("RGB, zero padding, as the original 3DGS script"),
    "ms_ssim": Entry("rounded luma, product over five scales"),
    "ms_ssim_sum": Entry("ms_ssim as a weighted sum over the scales"),
    "iw_ssim": Entry("rounded luma, weighted by information content"),
    "vif": Entry("rounded luma, steerable pyramid"),
    "fsim": Entry("FSIMc: phase congruency, gradients and colour"),
    "brisque": Entry("the authors' 2011 release", False, False, "the authors' regressor"),
    "lpips_vgg": Entry("version 0.1 on VGG-16", False, weights="vgg16.tv_in1k"),
    "lpips_alex": Entry("version 0.1 on AlexNet", False, weights="torchvision's AlexNet"),
    "lpips_3dgs": Entry(
        "lpips_vgg fed 0 to 1, as the original 3DGS script", False, weights="vgg16.tv_in1k"
    ),
    "dists": Entry("at the picture's own size", False, weights="vgg16.tv_in1k"),
    "dists_256": Entry(
        "shorter side shrunk to 256, as the authors' script", False, weights="vgg16.tv_in1k"
    ),
    "vmaf": Entry("libvmaf, as FFmpeg's filter gives it", weights="vmaf_v0.6.1, built in"),
    "clipiqa": Entry(
        "'Good photo.' against 'Bad photo.'", needs_reference=False, weights="resnet50_clip.openai"
    ),
}

ROUTES = {
    "mllm": "1 to 5 from the probabilities of five rating words, by a transformers model",
    "endpoint": "as mllm, through an OpenAI-compatible server",
    "endpoint_word": "as endpoint, by the answered word alone",
    "pyiqa": "any metric of pyiqa, if you have installed it",
}
"""Scorers that are named ROUTE:NAME."""


def without_reference() -> str:
    """In words, the scorers that need none."""
    alone = ", ".join(name for name, entry in METRICS.items() if not entry.needs_reference)
    return f"{alone}, mllm:MODEL, or a checkpoint trained without references"
