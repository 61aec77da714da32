"""One training run, from plain configuration to report. Every rank runs all of it."""

from pathlib import Path

from gsiqa.errors import GsiqaError
from gsiqa.runs.request import Request
from gsiqa.runs.run_folder import claimed
from gsiqa.runtime.progress import announce
lazy from gsiqa.runs import data, loggers, results
lazy from gsiqa.runs.experiment import Experiment
lazy from gsiqa.runtime.distributed import on_first_rank


def run(request: Request) -> Path:
    for key in request.overridden:
        if key.startswith("published"):
            raise GsiqaError(f"{key} is for gsiqa import-weights, and would change nothing here.")
    experiment = Experiment(request.config, request.callbacks)
    config, manifest, partitions = experiment.config, experiment.manifest, experiment.partitions
    facts = results.describe(
        [experiment.card],
        manifest,
        experiment.split,
        partitions,
        experiment.device,
        experiment.machine.precision,
    )
    unsaid = {name: fact for name, fact in facts.items() if name != "Model"}
    announce(unsaid, results.notes_on(manifest, []) + experiment.start_notes())
    comparing = experiment.sampler.uses_reference
    on_first_rank(lambda: data.check_files(manifest, experiment.opener, comparing))
    module = experiment.module()

    with (
        claimed(config["output_dir"], experiment.card.name, bool(config["resume"])) as folder,
        loggers.opened(request, config, folder, curves=True) as logs,
    ):
        on_first_rank(lambda: results.write_setup(folder, config, manifest, partitions))
        experiment.fit(module, folder, logs)
        scorer = experiment.finish_best(folder, module)
        del module
        found = results.score_and_evaluate([scorer], experiment.part("test"))
        results.require_every_row(found)
        on_first_rank(lambda: results.write_history(folder, scorer.card))
        on_first_rank(lambda: results.publish(folder, manifest, found, [scorer], facts, logs))
    return folder
