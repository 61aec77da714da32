"""The shipped SplatQA: distances from the reference at fixed scales, each with a positive cost."""

from gsiqa.models.networks.splatqa_scales.network import SplatQaScales

__all__ = ["SplatQaScales"]
