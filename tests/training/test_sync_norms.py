import pytest
import timm
import torch
from torch import nn

from gsiqa.backbones.folding import for_scoring
from gsiqa.backbones.mobilenet import MobileStages
from gsiqa.backbones.resnet import ResNetStages
from gsiqa.backbones.scnn import Scnn
from gsiqa.training.sync_norms import SyncNorms
from tests.models import seeded

IMAGES = seeded.picture("images", 2, 3, 32, 32)
BACKBONES = {
    "mobilenet": lambda: MobileStages("mobilenetv3_large_100.ra_in1k"),
    "resnet": lambda: ResNetStages("resnet10t.c3_in1k"),
    "scnn": Scnn,
}


@pytest.mark.parametrize("convert", [SyncNorms().apply, nn.SyncBatchNorm.convert_sync_batchnorm])
@pytest.mark.parametrize("name", BACKBONES)
@torch.no_grad()
def test_synchronised_norms_change_no_feature_and_no_name(name, convert):
    backbone = seeded.fill(BACKBONES[name]())
    expected, names = list(backbone(IMAGES)), list(backbone.state_dict())
    backbone = convert(backbone)
    assert list(backbone.state_dict()) == names
    # SplatQA's statistics stay as they are in training too.
    for each in (for_scoring(backbone), backbone.train(name == "mobilenet")):
        torch.testing.assert_close(list(each(IMAGES)), expected, rtol=1e-4, atol=1e-4)


@torch.no_grad()
def test_a_users_timm_network_keeps_its_activations():
    network, sync = seeded.fill(timm.create_model("mobilenetv3_small_050")), SyncNorms()
    expected = network(IMAGES)
    assert any(isinstance(m, nn.SyncBatchNorm) for m in sync.apply(network).modules())
    torch.testing.assert_close(sync.revert(network)(IMAGES), expected)
