"""A convolutional backbone of four stages, by name."""

from gsiqa.backbones.convnext import ConvNextStages
from gsiqa.backbones.resnet import ResNetStages

type Depths = tuple[int, int, int, int] | None


def four_stages(name: str, depths: Depths) -> ResNetStages | ConvNextStages:
    """`depths` shortens a ConvNeXt. A ResNet is always whole."""
    return ConvNextStages(name, depths) if name.startswith("convnext") else ResNetStages(name)
