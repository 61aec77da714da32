"""One evaluation, from plain configuration to report. Every rank runs all of it."""

from pathlib import Path
from typing import get_args

import pandas as pd

from gsiqa.runtime import distributed
from gsiqa.models.card import Training
from gsiqa.runs import data
from gsiqa.runs import loggers
from gsiqa.runs import results
from gsiqa.runs.claim import claimed
from gsiqa.runs.config import Config
from gsiqa.runs.config import given
from gsiqa.runs.machine import Machine
from gsiqa.runs.request import Request
from gsiqa.errors import GsiqaError, listing, unknown
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind
from gsiqa.scoring.scorers.by_name import load_scorers
from gsiqa.scoring.scorers.job import check_fit
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.scoring.scorers.settings import Settings
from gsiqa.datasets.splits import Split


def run(request: Request) -> None:
    config, machine = request.config, Machine(request.config["trainer"])
    device, processes = machine.connect(config)
    sources = [
        str(source) for source in (config["checkpoint"], *_listed(config["scorers"])) if source
    ]
    if not sources:
        raise GsiqaError("Say what to evaluate: checkpoint=RUN/best.ckpt or 'scorers=[psnr,ssim]'.")
    _, loading = data.divide(config["data"])
    precision = None if machine.precision == "auto" else machine.precision
    settings = Settings(
        device,
        precision,
        loading.worker_count(device, processes),
        config["frames"],
        Path(config["weights"]).expanduser() if config["weights"] else None,
        config["endpoint"],
        loading.opener,
    )
    scorers = load_scorers(sources, settings)
    learned = [scorer for scorer in scorers if isinstance(scorer, LearnedScorer)]
    cards = [scorer.card for scorer in learned]
    training = cards[0].training if cards else None

    as_trained = config["data"]["name"] is None and not given(config["split"])
    config = config | _completed(config, training)
    del config["recipe"]
    kind = _kind(config["kind"], learned)
    manifest = data.load_manifest(data.divide(config["data"])[0], kind)
    split = data.build_split(config["split"])
    partitions = (
        _stored(training, manifest) if training and as_trained else split.partitions(manifest)
    )
    rows = manifest.where(partitions == "test")
    if not len(rows):
        raise GsiqaError(f"The split leaves {manifest.source} with no test rows. Try split=none.")

    used = learned[0].precision if learned else "32-true"
    facts = results.describe(cards, manifest, split, partitions, device, used)
    results.announce(facts, results.notes_on(manifest, cards))
    opener = scorers[0].opener
    comparing = any(scorer.info.needs_reference for scorer in scorers)
    distributed.on_first_rank(lambda: data.check_files(rows, opener, comparing))
    distributed.on_first_rank(lambda: check_fit(scorers, rows.stimuli()))

    with (
        claimed(config["output_dir"], f"eval_{cards[0].name if cards else 'scorers'}") as folder,
        loggers.tracking(config, folder, request.sweep) as tracker,
    ):
        found = results.score_and_evaluate(scorers, rows)

        def publish() -> None:
            results.write_setup(folder, config, manifest, partitions)
            tracker.add_results(found, results.publish(folder, found, scorers, facts, opener))

        distributed.on_first_rank(publish)
    results.require_every_row(found)


def _kind(chosen: object, learned: list[LearnedScorer]) -> Kind:
    """What to ask of a data set that has both images and videos."""
    if chosen not in (None, *get_args(Kind.__value__)):
        raise unknown("kind", chosen, get_args(Kind.__value__))
    needs_video = any(scorer.sampler.kind == "video" for scorer in learned)
    return "video" if chosen == "video" or needs_video else "image"


def _listed(scorers: object) -> list[object]:
    return scorers if isinstance(scorers, list) else [scorers]


def _completed(config: Config, training: Training | None) -> Config:
    """`data` and `split`, with what the command left open taken from the checkpoint."""
    chosen = config["data"]
    own_data = chosen["name"] is None
    if own_data:
        if training is None:
            raise GsiqaError(
                "Only a checkpoint that was trained here has data of its own. "
                "Add data=table data.labels=FILE, or another data set."
            )
        stored, _ = data.divide(training.config["data"])
        chosen = stored | given(chosen)
    split = vars(Split())
    if training and (own_data or training.config["split"]["name"] != "given"):
        split = training.config["split"]
    return {"data": chosen, "split": split | given(config["split"])}


def _stored(training: Training, manifest: Manifest) -> pd.Series:
    """The checkpoint's own split, which holds even if rows were added to the table since."""
    ids = manifest.rows["id"]
    if lost := sorted(set(training.partitions["test"]) - set(ids)):
        title = f"Test rows of this checkpoint are no longer in {manifest.source}"
        raise GsiqaError(f"{listing(title, lost)}\nsplit=scene or split=none draws a new split.")
    return ids.map({i: name for name, ids in training.partitions.items() for i in ids}).fillna("")
