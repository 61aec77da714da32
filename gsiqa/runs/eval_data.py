"""What an evaluation tests on, with what the command left open taken from the checkpoint."""

from pathlib import Path

import pandas as pd

from gsiqa.datasets.splits import Split
from gsiqa.errors import GsiqaError, listing
from gsiqa.manifest import Manifest
from gsiqa.media.base import Kind
from gsiqa.models.card import Training
from gsiqa.runs import data
from gsiqa.runs.config import Config, given
from gsiqa.runs.model import data_digest
from gsiqa.runs.stored_config import stored_id, with_machine
from gsiqa.scoring.scorers.learned import LearnedScorer


def rows_to_evaluate(
    config: Config, kind: Kind, scorer: LearnedScorer | None = None
) -> tuple[Config, Manifest, Split, pd.Series]:
    """A checkpoint's own table keeps its stored split. Of any other, every row is new to it."""
    training = scorer.card.training if scorer else None
    chosen, asked = config["data"], given(config["split"])
    if chosen["name"] is None:
        if not (scorer and training):
            raise GsiqaError(
                "Only a checkpoint that was trained here has data of its own. "
                "Add data=table data.labels=FILE, or another data set."
            )
        chosen = _own_data(training, scorer.path, given(chosen), kind)
    manifest = data.load_manifest(data.divide(chosen)[0], kind)

    split, partitions = vars(Split()), None
    if scorer and training:
        if config["data"]["name"] is None or training.config["split"]["name"] != "given":
            split = training.config["split"]
        if not asked:
            stored = _stored_partitions(training, manifest)
            ids = manifest.rows["id"]
            lost = set(training.partitions["test"]) - {*ids, *ids.map(stored_id)}
            if not lost and scorer.card.seen.count_rows(manifest.rows):
                split, partitions = training.config["split"], stored
            elif lost and config["data"]["name"] is None and (stored != "").any():
                title = f"Test rows of this checkpoint are no longer in {manifest.source}"
                hint = "split=scene or split=none draws a new split."
                raise GsiqaError(f"{listing(title, sorted(lost))}\n{hint}")
            else:
                split = {"name": "none"}
    built = data.build_split(split | asked)
    if partitions is None:
        partitions = built.partitions(manifest)
    return config | {"data": chosen, "split": split | asked}, manifest, built, partitions


def _own_data(training: Training, checkpoint: Path, chosen: Config, kind: Kind) -> Config:
    stored, _ = data.divide(with_machine(training.config, checkpoint.parent)["data"])
    own = stored | chosen
    for key in {"labels", "root"} & stored.keys() - chosen.keys():
        if not Path(own[key]).exists():
            raise GsiqaError(
                f"{checkpoint} was trained on {own[key]}, which is not here. "
                f"Say where it is with data.{key}=..., or name other data with data=."
            )
        own[key] = str(Path(own[key]).absolute())
    renamed = Path(own.get("labels", "")).name != Path(stored.get("labels", "")).name
    if renamed and "higher_is_better" in stored.keys() - chosen.keys():
        # That was said of the old table. It holds for this one only if the scores are the same.
        manifest = data.load_manifest(data.divide(own)[0], kind)
        partitions = _stored_partitions(training, manifest)
        known = partitions != ""
        if data_digest(manifest.where(known), partitions[known]) != training.data_digest:
            del own["higher_is_better"]
    return own


def _stored_partitions(training: Training, manifest: Manifest) -> pd.Series:
    """These hold even if rows were added to the table since."""
    stored = {row: name for name, rows in training.partitions.items() for row in rows}
    return manifest.rows["id"].map(lambda row: stored.get(row) or stored.get(stored_id(row), ""))
