"""Checkpoints of every model as format 1 wrote them, without their megabytes.

`format_1_models.json.gz` was made by that release and is never made anew. It holds the card and
the weights' names and shapes of a small run of each model, with what the release scored once
`seeded` had filled them; and the names and shapes of each whole recipe.
"""

import gzip
import json
from pathlib import Path

import pytest
import torch

import gsiqa
from gsiqa import registry
from tests.stored import seeded

STORED = json.loads(
    gzip.decompress((Path(__file__).parent / "format_1_models.json.gz").read_bytes())
)


@pytest.mark.parametrize("name", STORED["trained"])
def test_a_checkpoint_gives_the_scores_that_it_gave(name, tmp_path):
    run = STORED["trained"][name]
    content = {
        "gsiqa_card": json.dumps(run["card"]),
        "gsiqa_weights": seeded.weights(run["shapes"]),
    }
    torch.save(content, tmp_path / "best.ckpt")
    scorer = gsiqa.load(tmp_path / "best.ckpt", "cpu")
    found = scorer.parts(*seeded.pixels(run["kind"])[: 1 + scorer.info.needs_reference])
    assert found == pytest.approx(run["scores"], rel=1e-4, abs=5e-3)


@pytest.mark.parametrize("name", STORED["recipes"])
def test_a_whole_recipes_weights_still_fit(name):
    recipe = STORED["recipes"][name]
    # Choosing the known words needs their values.
    with torch.device("cpu" if name == "liqe-quick" else "meta"):
        state = registry.networks.build(recipe["network"]).state_dict()
    assert {name: list(weight.shape) for name, weight in state.items()} == recipe["shapes"]
