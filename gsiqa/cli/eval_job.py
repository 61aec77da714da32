"""One evaluation, from plain configuration to report. Every rank runs all of it."""

from pathlib import Path

import pandas as pd

from gsiqa import checkpoint, distributed, registry
from gsiqa.card import Training
from gsiqa.cli import data, loggers, results
from gsiqa.cli.claim import claimed
from gsiqa.cli.config import Config, given
from gsiqa.cli.machine import Machine
from gsiqa.cli.request import Request
from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Manifest
from gsiqa.scorers.learned import LearnedScorer
from gsiqa.splits import Split


def run(request: Request) -> None:
    config, machine = request.config, Machine(request.config["trainer"])
    device, processes = machine.connect(config)
    paths = [path for path in (config["checkpoint"], *config["scorers"]) if path]
    if not paths:
        raise GsiqaError("Say what to evaluate: checkpoint=RUN/best.ckpt or 'scorers=[A,B]'.")
    checkpoints = [checkpoint.read(Path(path).expanduser()) for path in paths]
    cards, training = [each.card for each in checkpoints], checkpoints[0].card.training

    as_trained = config["data"]["name"] is None and not given(config["split"])
    config = config | _completed(config, training)
    del config["recipe"]
    spec, loading = data.divide(config["data"])
    manifest = data.load_manifest(spec, registry.samplers.build(cards[0].sampler).kind)
    split = data.build_split(config["split"])
    partitions = (
        _stored(training, manifest) if training and as_trained else split.partitions(manifest)
    )
    rows = manifest.where(partitions == "test")
    if not len(rows):
        raise GsiqaError(f"The split leaves {manifest.source} with no test rows. Try split=none.")

    precision = None if machine.precision == "auto" else machine.precision
    workers = loading.worker_count(device, processes)
    openers = [loading.opener(card.preparation) for card in cards]
    scorers = [
        LearnedScorer(each, device, precision, opener, workers)
        for each, opener in zip(checkpoints, openers, strict=True)
    ]
    for scorer in scorers:
        scorer.require_kind(manifest.kind, manifest.source)
    facts = results.describe(cards, manifest, split, partitions, device, scorers[0].precision)
    results.announce(facts, results.notes_on(manifest, cards))
    distributed.on_first_rank(lambda: data.check_files(rows, openers[0]))

    with (
        claimed(config["output_dir"], f"eval_{cards[0].name}") as folder,
        loggers.tracking(config, folder, request.sweep) as tracker,
    ):
        found = results.test(scorers, rows)

        def publish() -> None:
            results.write_setup(folder, config, manifest, partitions)
            tracker.add_results(found, results.publish(folder, found, cards, facts, openers[0]))

        distributed.on_first_rank(publish)


def _completed(config: Config, training: Training | None) -> Config:
    """`data` and `split`, with what the command left open taken from the checkpoint."""
    chosen = config["data"]
    own_data = chosen["name"] is None
    if own_data:
        if training is None:
            raise GsiqaError(
                "This checkpoint was imported, so it has no data of its own. "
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
