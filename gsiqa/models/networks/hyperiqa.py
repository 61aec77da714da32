"""HyperIQA (Su et al., 2020): a backbone's last stage writes the weights of a small regressor."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from gsiqa.backbones.stages import Depths, four_stages
from gsiqa.backbones.state import State, as_linear, renamed
from gsiqa.errors import GsiqaError
from gsiqa.models.output import Columns, Output

LOCAL_FEATURES = 16


class HyperIqa(nn.Module):
    """The widths follow the crop size, so that generated maps always reshape to whole matrices."""

    autocast_parts = ("trunk",)

    def __init__(
        self,
        backbone: str = "resnet50.tv_in1k",
        depths: Depths = None,
        size: int = 224,
        further_scores: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.further_scores = further_scores
        if size % 32 or size < 64:
            raise GsiqaError(f"HyperIQA needs crops of 64, 96, 128 ... pixels, not {size}.")
        grid = size // 32
        self.trunk = four_stages(backbone, depths)
        self.content = Content(self.trunk.widths, grid)
        self.generator = Generator(self.trunk.widths[-1], grid, 1 + len(further_scores))

    def forward(self, crops: Float[Tensor, "batch 3 size size"]) -> Output:
        stages = self.trunk(crops)
        with torch.autocast(crops.device.type, enabled=False):
            scores = self.generator(stages[-1].float(), self.content(stages))
        return Output.from_columns(scores, self.further_scores)

    def at_backbone_rate(self) -> list[nn.Module]:
        return [self.content]

    def from_authors(self, state: State) -> State:
        rules: dict[str, str | None] = {r"^res\.lda4_fc": "content.overall"}
        for index in range(3):
            rules[rf"^res\.lda{index + 1}_pool\.0"] = f"content.narrow.{index}"
            rules[rf"^res\.lda{index + 1}_fc"] = f"content.local.{index}"
        for index in range(5):
            rules[rf"^fc{index + 1}w_conv"] = f"generator.matrices.{index}"
            rules[rf"^fc{index + 1}b_fc"] = f"generator.biases.{index}"
        rules |= {
            r"^fc5w_fc": "generator.last_matrix",
            r"^conv1\.": "generator.reduce.",
            r"^res\.": "trunk.model.",
        }
        return as_linear(renamed(state, rules), r"\.narrow\.")


class Content(nn.Module):
    """The regressor's input: local features of stages 1 to 3 and the mean of stage 4."""

    def __init__(self, widths: list[int], grid: int) -> None:
        super().__init__()
        self.grid = grid
        narrow, cells = (16, 32, 64), (8 * 8, 4 * 4, 2 * 2)
        self.narrow = nn.ModuleList(nn.Linear(widths[i], narrow[i], bias=False) for i in range(3))
        self.local = nn.ModuleList(
            nn.Linear(narrow[i] * cells[i], LOCAL_FEATURES) for i in range(3)
        )
        self.overall = nn.Linear(widths[3], 32 * grid - 3 * LOCAL_FEATURES)
        for weight in self.parameters():
            if weight.ndim > 1:
                nn.init.kaiming_normal_(weight)

    def forward(self, stages: list[Tensor]) -> Float[Tensor, "batch features"]:
        features = []
        for stage, narrow, local in zip(stages, self.narrow, self.local, strict=False):
            # Pooling commutes with the authors' 1×1 convolution, and leaves it far less to do.
            cells = F.avg_pool2d(stage, self.grid).float().flatten(2).transpose(1, 2)
            features.append(local(narrow(cells).transpose(1, 2).flatten(1)))
        return torch.cat([*features, self.overall(stages[3].float().mean((2, 3)))], dim=1)


class Generator(nn.Module):
    """Writes five layers for each image, and runs its content vector through them."""

    def __init__(self, inputs: int, grid: int, scores: int) -> None:
        super().__init__()
        width = 16 * grid
        self.reduce = nn.Sequential()
        for pair in pairwise((inputs, inputs // 2, inputs // 4, width)):
            self.reduce.extend([nn.Conv2d(*pair, kernel_size=1), nn.ReLU(inplace=True)])
        layers = [grid * factor for factor in (32, 16, 8, 4, 2)]
        self.matrices = nn.ModuleList(
            nn.Conv2d(width, a * b // grid**2, 3, padding=1) for a, b in pairwise(layers)
        )
        self.last_matrix = nn.Linear(width, scores * layers[-1])
        self.biases = nn.ModuleList(nn.Linear(width, outputs) for outputs in (*layers[1:], scores))
        for name, weight in self.named_parameters():
            if weight.ndim > 1 and not name.startswith("reduce"):
                nn.init.kaiming_normal_(weight)
        self.to(memory_format=torch.channels_last)

    def forward(
        self,
        last_stage: Float[Tensor, "batch inputs grid grid"],
        x: Float[Tensor, "batch features"],
    ) -> Columns:
        semantics = self.reduce(last_stage)
        mean = semantics.mean((2, 3))
        for matrix, bias in zip(self.matrices, self.biases, strict=False):
            weights = matrix(semantics).reshape(len(x), -1, x.shape[1])
            x = torch.baddbmm(bias(mean)[..., None], weights, x[..., None]).squeeze(2).sigmoid()
        last = self.last_matrix(mean).unflatten(1, (-1, x.shape[1]))
        return (last * x[:, None]).sum(2) + self.biases[-1](mean)
