"""A network and a data set added to gsiqa from outside it."""

from pathlib import Path

from torch import Tensor, nn

from gsiqa import Output
from gsiqa.datasets.table import from_records
from gsiqa.manifest import Manifest


class TinyCnn(nn.Module):
    def __init__(self, width: int = 8) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, width, 3), nn.BatchNorm2d(width), nn.ReLU())
        self.head = nn.Sequential(nn.Dropout(0.05), nn.Linear(width, 1))

    def forward(self, crops: Tensor) -> Output:
        return Output(self.head(self.features(crops).mean((2, 3))).squeeze(1))


def rated_folders(wanted: str, /, root: str) -> Manifest:
    """Pictures saved as ROOT/SCENE/SCORE.png."""
    files = sorted(Path(root).glob("*/*.png"))
    records = [{"path": file, "scene": file.parent.name, "mos": file.stem} for file in files]
    return from_records("rated folders", root, records)
