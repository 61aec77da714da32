"""SplatQA: a frame's score is the mean of its cells' scores, so the score is its own map."""

from gsiqa.models.networks.splatqa.network import SplatQa

__all__ = ["SplatQa"]
