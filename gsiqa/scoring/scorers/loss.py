"""Scorers as training losses."""

import copy
import math
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gsiqa.backbones.resizing import resized
from gsiqa.errors import GsiqaError
from gsiqa.models.inference import in_chunks
from gsiqa.models.samplers.base import Sampler
from gsiqa.scoring.metrics.base import Metric, Picture
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.scoring.scorers.metric import MetricScorer

type Images = Float[Tensor, "batch 3 height width"]


def loss_of(scorer: Scorer) -> ScorerLoss:
    if isinstance(scorer, MetricScorer) and scorer.metric.perfect is not None:
        return MetricLoss(scorer)
    if isinstance(scorer, LearnedScorer) and type(scorer.sampler).cover is not Sampler.cover:
        return NetworkLoss(scorer)
    raise GsiqaError(
        f"{scorer.info.name} has no gradient over the whole image, so it cannot be a loss. "
        "The image models and every built-in metric but vmaf and brisque can."
    )


class ScorerLoss(nn.Module):
    """`loss(render, reference)`, lower for better, on (batch,) 3, height, width from 0 to 1.

    It follows its input to a device, and stays frozen whatever a module that holds it is told.
    """

    def __init__(self, scorer: Scorer, frozen: nn.Module) -> None:
        super().__init__()
        self.info = scorer.info
        # A copy, since it may move to another device while the scorer stays in use.
        self.frozen: Any = copy.deepcopy(frozen).eval().requires_grad_(False)
        self._looked = False

    def train(self, mode: bool = True) -> ScorerLoss:
        return self

    def forward(self, render: Tensor, reference: Tensor | None = None) -> Tensor:
        render = _checked(render, "render")
        if self.info.needs_reference:
            reference = _checked(reference, "reference")
            if reference.shape[1:] != render.shape[1:] or len(reference) not in (1, len(render)):
                shapes = f"{tuple(render.shape)} and {tuple(reference.shape)}"
                raise GsiqaError(f"The render and its reference have the shapes {shapes}.")
        reference = reference if self.info.needs_reference else None
        # Looking waits for a GPU, and a wrong scale shows in the first call.
        if render.is_cpu or not self._looked:
            _check_range(render, "render")
            _check_range(reference, "reference")
            self._looked = True
        self.frozen.to(render.device)
        return self.each(render, reference).mean()

    def each(self, render: Images, reference: Images | None) -> Float[Tensor, " batch"]:
        raise NotImplementedError


class MetricLoss(ScorerLoss):
    """The distance from a flawless score, such as 1 − SSIM."""

    def __init__(self, scorer: MetricScorer) -> None:
        super().__init__(scorer, scorer.metric)
        self._last: Picture | None = None
        self._given: tuple[Tensor, int] | None = None

    def each(self, render: Images, reference: Images | None) -> Float[Tensor, " batch"]:
        other = None if reference is None else self._target(reference)
        scores = self.frozen.measure(Picture(render), other)
        # Looking waits for the device, so only the metrics that can be undefined are looked at.
        if self.frozen.undefined != Metric.undefined and not scores.isfinite().all():
            raise GsiqaError(f"{self.info.name} is not defined for {self.frozen.undefined}.")
        if reference is not None and other and other is self._last and not render.is_cpu:
            # A change through `.data` leaves no trace, and must not pass in silence.
            scores = scores.where((other.rgb == reference).all(), math.nan)
        losses = self.frozen.perfect - scores if self.info.higher_is_better else scores
        if reference is not None and (weight := self.frozen.pixel_weight):
            return losses + weight * (render - reference).abs().mean((1, 2, 3))
        return losses

    def _target(self, reference: Images) -> Picture:
        """One that comes twice in a row keeps its features. One that changes holds no memory."""
        if reference.requires_grad or reference.is_inference() or not torch.is_grad_enabled():
            return Picture(reference)
        if self._last and self._is_again(reference):
            return self._last
        self._last = Picture(reference.clone(), room=math.inf)
        self._given = reference, reference._version
        return Picture(reference)

    def _is_again(self, reference: Images) -> bool:
        """Comparing values would wait for a GPU, so there it must be the same, unchanged memory."""
        assert self._last and self._given
        given, version = self._given
        if given.device != reference.device:
            return False
        if reference.is_cpu:
            return torch.equal(self._last.rgb, reference)
        places = [(each.data_ptr(), each.shape, each.stride()) for each in (given, reference)]
        return places[0] == places[1] and version == reference._version


class NetworkLoss(ScorerLoss):
    """The score over tiles that cover the image, negated if higher is better."""

    def __init__(self, scorer: LearnedScorer) -> None:
        super().__init__(scorer, scorer.network)
        self.sampler, self.preparation = scorer.sampler, scorer.opener.preparation
        self.to_scale = scorer.card.maps["score"]

    def each(self, render: Images, reference: Images | None) -> Float[Tensor, " batch"]:
        pixels = (
            render if reference is None else torch.cat([render, reference.expand_as(render)], 1)
        )
        raw = torch.stack([self._raw(image) for image in pixels])
        scores = self.to_scale.offset + self.to_scale.slope * raw
        scores = scores.sigmoid() if self.to_scale.sigmoid else scores
        return -scores if self.info.higher_is_better else scores

    def _raw(self, pixels: Tensor) -> Tensor:
        """`pixels` has the reference's channels behind the render's, if the sampler uses one."""
        each = Picture(pixels.unflatten(0, (-1, 3))).normalised(self.sampler.mean, self.sampler.std)
        size = self.preparation.size_of(*pixels.shape[-2:])
        views = self.sampler.cover(resized(each.flatten(0, 1)[None], size, "bicubic"))
        assert views is not None
        chunks = in_chunks(views, pixels.device)
        if len(chunks) == 1:
            return self._score(chunks[0]).mean()
        # Run again in the backward pass, so that memory does not grow with the image.
        return torch.cat([checkpoint(self._score, c, use_reentrant=False) for c in chunks]).mean()

    def _score(self, views: dict[str, Tensor]) -> Tensor:
        return self.frozen(**views).score.float()


def _checked(images: object, role: str) -> Images:
    if not isinstance(images, Tensor) or not images.is_floating_point():
        raise GsiqaError(f"This loss needs the {role} as a float tensor from 0 to 1.")
    if images.ndim not in (3, 4) or images.shape[-3] != 3 or not images.numel():
        shape = tuple(images.shape)
        raise GsiqaError(f"The {role}'s shape is {shape}, and not ([batch,] 3, height, width).")
    return images.float().reshape(-1, *images.shape[-3:])


def _check_range(images: Tensor | None, role: str) -> None:
    if images is None:
        return
    low, high = torch.stack(images.detach().aminmax()).tolist()
    if not 0 <= low <= high <= 1:
        raise GsiqaError(
            f"The {role} must be from 0 to 1, and is from {low:g} to {high:g}. "
            "For a rasteriser's output, pass .clamp(0, 1)."
        )
