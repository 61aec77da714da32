"""One evaluation, from plain configuration to report. Every rank runs all of it."""

from pathlib import Path
from typing import get_args

from gsiqa.errors import GsiqaError, unknown
from gsiqa.media.base import Kind
from gsiqa.runs import data, loggers, results
from gsiqa.runs.eval_data import rows_to_evaluate
from gsiqa.runs.machine import Machine
from gsiqa.runs.request import Request
from gsiqa.runs.run_folder import claimed
from gsiqa.runtime.distributed import on_first_rank
from gsiqa.runtime.progress import announce
from gsiqa.scoring.scorers.by_name import load_scorers
from gsiqa.scoring.scorers.job import check_fit
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.scoring.scorers.settings import Settings

FOR_TRAINING = ("recipe", "data.subset", "data.batch_size", "data.repeats", "data.min_samples")


def run(request: Request) -> Path:
    config, machine = request.config, Machine(request.config["trainer"])
    for key in set(request.overridden).intersection(FOR_TRAINING):
        raise GsiqaError(f"{key} is for training, and would change nothing here. Leave it out.")
    loggers.check_logger(config["logger"])
    device, processes = machine.connect(config)
    if any(argument.startswith(("+trainer.", "++trainer.")) for argument in request.arguments):
        machine.trainer()  # names a wrong option
    named = config["scorers"] if isinstance(config["scorers"], list) else [config["scorers"]]
    sources = request.scorers or [str(each) for each in (config["checkpoint"], *named) if each]
    if not sources:
        raise GsiqaError("Say what to evaluate: checkpoint=RUN/best.ckpt or 'scorers=[psnr,ssim]'.")
    _, loading = data.divide(config["data"])
    settings = Settings(
        device,
        None if machine.precision == "auto" else machine.precision,
        loading.worker_count(device, processes),
        config["frames"],
        Path(config["weights"]).expanduser() if config["weights"] else None,
        config["endpoint"],
        loading.opener,
    )
    scorers = load_scorers(sources, settings)
    learned = [scorer for scorer in scorers if isinstance(scorer, LearnedScorer)]
    cards = [scorer.card for scorer in learned]

    kind = _kind(config["kind"], learned)
    config, manifest, split, partitions = rows_to_evaluate(config, kind, *learned[:1])
    del config["recipe"]
    rows = manifest.where(partitions == "test")
    if not len(rows):
        raise GsiqaError(f"The split leaves {manifest.source} with no test rows. Try split=none.")

    used = learned[0].precision if learned else "32-true"
    facts = results.describe(cards, manifest, split, partitions, device, used)
    announce(facts, results.notes_on(manifest, cards))
    comparing = any(scorer.info.needs_reference for scorer in scorers)
    on_first_rank(lambda: data.check_files(rows, scorers[0].opener, comparing))
    on_first_rank(lambda: check_fit(scorers, rows.stimuli()))

    with (
        claimed(config["output_dir"], f"eval_{cards[0].name if cards else 'scorers'}") as folder,
        loggers.opened(request, config, folder, curves=False) as logs,
    ):
        found = results.score_and_evaluate(scorers, rows)
        on_first_rank(lambda: results.write_setup(folder, config, manifest, partitions))
        on_first_rank(lambda: results.publish(folder, rows, found, scorers, facts, logs))
    results.require_every_row(found)
    return folder


def _kind(chosen: object, learned: list[LearnedScorer]) -> Kind:
    """What to ask of a data set that has both images and videos."""
    if chosen not in (None, *get_args(Kind.__value__)):
        raise unknown("kind", chosen, get_args(Kind.__value__))
    needs_video = any(scorer.sampler.kind == "video" for scorer in learned)
    return "video" if chosen == "video" or needs_video else "image"
