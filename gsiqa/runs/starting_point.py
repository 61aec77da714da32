"""Which of SplatQA's two designs a run trains, and the card that `model.init` starts from."""

from pathlib import Path

from gsiqa import registry
from gsiqa.catalogue import SHIPPED
from gsiqa.errors import GsiqaError
from gsiqa.models import checkpoint, shipped
from gsiqa.models.card import Card
from gsiqa.runs.config import Config

SCALES = "splatqa_scales"
FOR_RATINGS = frozendict(anchored=False, channel_prior=0.01, group_prior=0.01)
"""People's scales have their own ends, and a few hundred ratings should move the weights little."""


def starting_card(init: str) -> Card:
    if init == SHIPPED:
        return shipped.card_in(shipped.path_of(init))
    return checkpoint.read(Path(init)).card


def with_design(config: Config) -> Config:
    """`model=splatqa` is the shipped design if it starts from that, or learns from `data=splats`
    with references. Otherwise it reads appearance too, and can do without a reference."""
    if config.get("resume"):
        return config
    model, network, sampler = config["model"], config["network"], config["sampler"]
    compares = sampler.get("reference") is not False
    fits = network["name"] == "splatqa" and sampler["name"] == "whole_frames" and compares
    fits = fits and not network.get("tune")
    taught = config["data"]["name"] == "splats"
    if init := model.get("init"):
        start = starting_card(init).network
        if start["name"] != SCALES or network["name"] == SCALES:
            return config
        if not fits:
            raise GsiqaError(
                f"model.init={init} compares pictures with their references, through a frozen "
                "backbone. It starts model=splatqa alone, with references and no tuning."
            )
    elif fits and taught:
        start = {"name": SCALES}
    else:
        return config
    # The default teacher gives a copy 10. Other scales' ends must be learned.
    anchored = taught and not config["data"].get("teacher")
    options = {"anchored": anchored} if taught else dict(FOR_RATINGS)
    takes = registry.networks.complete({"name": SCALES}).keys() - {
        "name",
        *["backbone"] * bool(init),
    }
    options |= {key: value for key, value in network.items() if key in takes}
    config = config | {"network": start | options, "sampler": sampler | {"reference": True}}
    if anchored and config["loss"]["name"] == "penalised_mse":
        config["loss"] = {"name": "root_mse"}
    return config | {"model": model | {"labels": "max"}} if anchored else config
