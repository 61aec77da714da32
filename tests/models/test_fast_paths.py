"""Each short cut against the long way round."""

import pytest
import torch
import torch.nn.functional as F

from gsiqa.backbones.folding import for_scoring
from gsiqa.errors import GsiqaError
from gsiqa.models.networks.dbcnn import Dbcnn
from gsiqa.models.networks.liqe import Liqe
from gsiqa.models.networks.stairiqa import StairIqa
from gsiqa.models.networks.tres import Tres
from tests.models import seeded

SHORT = "convnext_femto.d1_in1k", (1, 1, 1, 1)


def gradients(value, inputs):
    return torch.autograd.grad((value * seeded.normal("out", value.shape)).sum(), inputs)


def test_stairiqas_paths_run_backwards_have_the_gradients_of_running_them_forwards():
    network, crops = seeded.fill(StairIqa(*SHORT)), seeded.picture("crops", 3, 3, 64, 96)
    maps = network.trunk(crops, with_stem=True)
    total = maps[4]
    for start, path in enumerate(network.paths):
        x = 0
        for at, step in enumerate(path, start):
            narrow, mix, widen = step.convs
            x = widen(F.conv2d(narrow(x + maps[at]), mix.weight, stride=2 if at else 1, padding=1))
        total = total + x
    values = network(crops).score, network.quality(total.mean((2, 3))).squeeze(1)
    found, expected = ((v, *gradients(v, list(network.parameters()))) for v in values)
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)
    with pytest.raises(GsiqaError, match="needs crops of 32"):
        network(crops[..., :40, :40])


@torch.no_grad()
def test_tres_in_training_gives_the_mirrors_score_and_how_far_their_features_differ():
    network = seeded.fill(Tres(*SHORT, size=64, layers=1, dropout=0, feature_dropout=0))
    crops = seeded.picture("crops", 2, 3, 64, 64)
    crops[1] += crops[1].flip(2)
    expected = network(crops).score, network(crops.flip(3)).score
    output = network.train()(crops)
    torch.testing.assert_close((output.score, output.for_loss["mirrored"]), expected)
    lopsided, symmetric = output.for_loss["inconsistency"]
    assert lopsided > 0.1 and symmetric == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("build", "shapes"),
    [
        (lambda: Dbcnn(convolutions=3), [(1, 3, 40, 50)]),
        (lambda: StairIqa(*SHORT), [(2, 3, 64, 64), (1, 3, 64, 64), (1, 3, 32, 96)]),
        (
            lambda: Liqe(size=32, image_blocks=1, text_blocks=1, whole_vocabulary=False),
            [(2, 3, 2, 32, 32)],
        ),
    ],
)
@torch.no_grad()
def test_a_copy_for_scoring_gives_the_same_scores(build, shapes):
    network = seeded.fill(build())
    folded = for_scoring(network)
    assert folded is not network
    for views in (seeded.picture("views", *shape) for shape in shapes):
        torch.testing.assert_close(folded(views).score, network(views).score)
    rounded = for_scoring(network, "bf16-mixed")
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(rounded(views).score, folded(views).score, rtol=0, atol=0)
