"""One training run, from plain configuration to report. Every rank runs all of it."""

from gsiqa.runtime import distributed
from gsiqa.runs import data
from gsiqa.runs import loggers
from gsiqa.runs import results
from gsiqa.runs.claim import claimed
from gsiqa.runs.experiment import Experiment
from gsiqa.runs.request import Request


def run(request: Request) -> float | None:
    """Gives the best validation SRCC, which is all that a sweep may choose by."""
    experiment = Experiment(request.config)
    config = experiment.config
    facts = results.describe(
        [experiment.card],
        experiment.manifest,
        experiment.split,
        experiment.partitions,
        experiment.device,
        experiment.machine.precision,
    )
    results.announce(facts, results.notes_on(experiment.manifest, []) + experiment.start_notes())
    distributed.on_first_rank(
        lambda: data.check_files(
            experiment.manifest, experiment.opener, experiment.sampler.uses_reference
        )
    )
    module = experiment.module()

    with (
        claimed(config["output_dir"], experiment.card.name, bool(config["resume"])) as folder,
        loggers.tracking(config, folder, request.sweep) as tracker,
    ):
        distributed.on_first_rank(
            lambda: results.write_setup(folder, config, experiment.manifest, experiment.partitions)
        )
        experiment.fit(module, folder, tracker)
        scorer = experiment.finish_best(folder, module)
        del module
        found = results.test([scorer], experiment.part("test"))

        def publish() -> None:
            results.write_history(folder, scorer.card)
            tracker.add_results(
                found, results.publish(folder, found, [scorer], facts, experiment.opener)
            )

        distributed.on_first_rank(publish)
    assert scorer.card.training and scorer.card.training.chosen
    return scorer.card.training.chosen.val_srcc
