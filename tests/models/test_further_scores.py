"""Several scores from one network."""

from pathlib import Path

import pytest
import torch

from gsiqa import registry
from gsiqa.errors import GsiqaError
from gsiqa.models.card import Card
from gsiqa.models.checkpoint import Checkpoint
from gsiqa.models.output import Output
from gsiqa.training.losses import CorrelationRank, Mse, PenalisedMse, total_loss
from tests.models import seeded

SMALL = {"backbone": "convnext_atto.d2_in1k", "depths": (1, 1, 1, 1)}
CROPS = {"crops": seeded.picture("crops", 2, 3, 64, 64)}
CLIPS = seeded.picture("clips", 2, 3, 2, 32, 32)
NETWORKS = {
    "hyperiqa": (SMALL | {"size": 64}, CROPS),
    "stairiqa": (SMALL, CROPS),
    "dover": (
        {"technical_depths": [1], "aesthetic_depths": [1], "grid": 1, "frames": 2},
        {"fragments": CLIPS, "resized": CLIPS},
    ),
    "splatqa": ({}, {"frames": CLIPS}),
}


def saved(name, further_scores):
    spec = {"name": name, **NETWORKS[name][0], "further_scores": further_scores}
    if name == "dover":
        spec["window"] = (1, 4, 4)
    network = registry.networks.build(spec).eval()
    card = Card(name=name, recipe="own", network=spec, sampler={}, maps={})
    return network, Checkpoint(Path("start.ckpt"), card, network.state_dict(), resumable=False)


@pytest.mark.parametrize("name", NETWORKS)
@torch.no_grad()
def test_fine_tuning_finds_scores_by_name_and_starts_new_ones_from_the_main_one(name):
    torch.manual_seed(0)
    network, start = saved(name, ["geometry", "color"])
    for weight in network.parameters():
        weight.add_(0.02 * torch.randn_like(weight))
    before = network(**NETWORKS[name][1]).reported()
    assert not torch.allclose(before["score"], before["color"])
    for further in ([], ["color", "sharpness"]):
        tuned, _ = saved(name, further)
        start.initialise(tuned, further)
        for score, values in tuned(**NETWORKS[name][1]).reported().items():
            torch.testing.assert_close(
                values, before.get(score, before["score"]), rtol=1e-4, atol=1e-4
            )


def test_the_loss_is_each_columns_with_its_own_branches_and_one_penalty():
    first, second, targets = seeded.normal("columns", (3, 5, 2))
    output = Output.from_columns(
        first, ["color"], {"a": first, "b": second}, {"penalty": torch.full((5,), 7.0)}
    )
    errors = (first - targets).square().mean(0)
    assert total_loss(PenalisedMse(), output, targets) == pytest.approx(errors.sum() + 7)
    each = [
        CorrelationRank()(Output(branch[:, column]), targets[:, column])
        for branch in (first, second)
        for column in range(2)
    ]
    assert total_loss(CorrelationRank(), output, targets) == pytest.approx(sum(each))


def test_a_network_that_gives_other_columns_is_told_so():
    with pytest.raises(GsiqaError, match=r"shape \(5, 1\), and not \(batch, 2\)"):
        Output.from_columns(torch.zeros(5, 1), ["color"])
    with pytest.raises(GsiqaError, match="2 scores to learn, and the network gives 1"):
        total_loss(Mse(), Output(torch.zeros(5)), torch.zeros(5, 2))
    with pytest.raises(GsiqaError, match="a branch called technical"):
        Output.from_columns(torch.zeros(5, 2), ["technical"], {"technical": torch.zeros(5, 2)})
