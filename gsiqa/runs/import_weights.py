"""An authors' checkpoint as one of ours."""

from collections.abc import Sequence
from pathlib import Path

from gsiqa import registry
from gsiqa.backbones.state import unwrapped
from gsiqa.backbones.weights import read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.media.base import Preparation
from gsiqa.models import checkpoint
from gsiqa.models.score_map import ScoreMap
from gsiqa.runs import data
from gsiqa.runs.config import compose_recipe, key_of
from gsiqa.runs.model import bare_card, load_pretrained, model_options


def import_weights(model: str, file: Path, out: Path, overrides: Sequence[str] = ()) -> None:
    """Save to `out` the paper recipe of `model`, with `overrides`, and the weights in `file`."""
    if out.exists():
        raise GsiqaError(f"{out} exists, and is not overwritten. Choose another --out.")
    config = compose_recipe(model, overrides)
    if not model_options(config).pretrained:
        raise GsiqaError("model.pretrained=false would leave random weights in the import.")
    published = config.get("published", {})
    asked = set(map(key_of, overrides))
    for key, value in published.get("network", {}).items():
        if f"network.{key}" not in asked:
            config["network"][key] = value
    network = registry.networks.build(config["network"])
    if not hasattr(network, "from_authors"):
        raise GsiqaError(f"{model} has no other authors' files. Its checkpoints load as they are.")
    state = network.from_authors(unwrapped(read_tensors(file), file), **published.get("file", {}))
    if hasattr(network, "frozen"):
        # The authors' files leave out the part that is never trained.
        load_pretrained(network.frozen, model_options(config))
        state |= network.frozen.state_dict(prefix="frozen.")
    checkpoint.load_exactly(network, state, file)

    # The authors show a sigmoid of the standardised output where they give its mean and deviation.
    maps = {"score": ScoreMap()} | {
        name: ScoreMap(-scale["mean"] / scale["deviation"], 1 / scale["deviation"], sigmoid=True)
        for name, scale in published.get("scales", {}).items()
    }
    preparation = data.divide(config["data"])[1].opener(Preparation()).preparation
    note = f"{model} has its authors' weights ({file.name}); their training data is not checked."
    # Their figures are from float32, so no other format is chosen unasked.
    facts = {"notes": [note], "precision": "32-true"}
    card = bare_card(config, preparation, maps).model_copy(update=facts)
    checkpoint.save(out, checkpoint.contents(card, network))
