"""S-CNN, the small stream of DBCNN, which its authors trained to name synthetic distortions."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.base import Backbone
from gsiqa.backbones.folding import fold_norm
from gsiqa.backbones.state import take_weights, unwrapped
from gsiqa.backbones.vgg import convolution_block
from gsiqa.backbones.weights import WeightStore, read_tensors
from gsiqa.backbones.winograd import use_winograd

NAME = "scnn"
URL = (
    "https://raw.githubusercontent.com/zwx8981/DBCNN-PyTorch/"
    "16c3156054a30a3eabb45dffcf538f42452a14f3/pretrained_scnn/scnn.pkl"
)
WIDTHS = (48, 48, 64, 64, 64, 64, 128, 128, 128)
STRIDES = (1, 2, 1, 2, 1, 2, 1, 1, 2)


class Scnn(Backbone):
    width = WIDTHS[-1]

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for inputs, outputs, stride in zip((3, *WIDTHS), WIDTHS, STRIDES, strict=False):
            self.features.extend(convolution_block(inputs, outputs, norm=True, stride=stride))
        self.to(memory_format=torch.channels_last)
        use_winograd(self)

    def forward(self, images: Float[Tensor, "batch 3 h w"]) -> Float[Tensor, "batch width y x"]:
        return self.features(images.contiguous(memory_format=torch.channels_last))

    def fold(self) -> None:
        for place in range(0, len(self.features), 3):
            fold_norm(self.features, str(place), str(place + 1))

    def load_pretrained(self, store: WeightStore) -> None:
        path = store.url(NAME, URL)
        take_weights(self, unwrapped(read_tensors(path), path), path)
