"""DBCNN (Zhang et al., 2020): the outer product of a distortion stream and a content stream."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.resnet import ResNetStages
from gsiqa.backbones.scnn import NAME, Scnn
from gsiqa.backbones.state import State, renamed
from gsiqa.backbones.vgg import VggFeatures
from gsiqa.models.networks.heads import flat_head
from gsiqa.models.output import Output


class Dbcnn(nn.Module):
    autocast_parts = ("content", "distortion")

    def __init__(
        self,
        backbone: str = "vgg16.tv_in1k",
        convolutions: int = 13,
        distortion_backbone: str = "scnn",
        further_scores: Sequence[str] = (),
    ) -> None:
        """A ResNet as `distortion_backbone` stands in for S-CNN with its first two stages."""
        super().__init__()
        self.further_scores = further_scores
        self.content = VggFeatures(backbone, convolutions)
        own = distortion_backbone == NAME
        self.distortion = Scnn() if own else EarlyResNet(distortion_backbone)
        self.head = flat_head(self.content.width * self.distortion.width, 1 + len(further_scores))

    def forward(self, crops: Float[Tensor, "batch 3 height width"]) -> Output:
        content, distortion = self.content(crops), self.distortion(crops)
        with torch.autocast(crops.device.type, enabled=False):
            distortion = _stretched(distortion.float(), *content.shape[2:])
            products = content.float().flatten(2) @ distortion.flatten(2).transpose(1, 2)
            pooled = (products.flatten(1) / content[0, 0].numel() + 1e-8).sqrt()
            return Output.from_columns(self.head(F.normalize(pooled)), self.further_scores)

    def from_authors(self, state: State) -> State:
        rules = {
            r"^features1": "content.model.features",
            r"^features2": "distortion.features",
            r"^fc\.": "head.",
        }
        return renamed(state, rules)


class EarlyResNet(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.trunk = ResNetStages(name)
        self.trunk.model.layer3 = self.trunk.model.layer4 = nn.Identity()
        self.width = self.trunk.widths[1]

    def forward(self, images: Float[Tensor, "batch 3 h w"]) -> Float[Tensor, "batch width y x"]:
        return self.trunk(images)[1]


def _stretched(maps: Float[Tensor, "batch c h w"], height: int, width: int) -> Tensor:
    """Bilinear, corner to corner. As products, whose gradients a GPU computes deterministically."""
    if maps.shape[2:] == (height, width):
        return maps

    def blend(old: int, new: int) -> Float[Tensor, "new old"]:
        places = torch.linspace(0, old - 1, new, device=maps.device)
        return (1 - (places[:, None] - torch.arange(old, device=maps.device)).abs()).relu()

    return blend(maps.shape[2], height) @ maps @ blend(maps.shape[3], width).T
