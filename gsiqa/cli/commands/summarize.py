"""`gsiqa summarize`."""

from pathlib import Path

from gsiqa.analysis.evaluation import SEEN_ROWS, SHARED_SCENES
from gsiqa.analysis.summary import Run, summarise
from gsiqa.errors import GsiqaError, listing
from gsiqa.io.tables.typeset import write_table
from gsiqa.io.tables.write import as_text, read_csv
from gsiqa.manifest import COMPUTED
from gsiqa.runs import run_folder

SHOWN = ["model", "subset", "runs", "srcc_mean", "srcc_std", "plcc_mean", "krcc_mean", "oof_srcc"]
FLAGS = (COMPUTED, SHARED_SCENES, SEEN_ROWS)


def run(runs: list[Path], out: Path | None, predictions: Path | None) -> None:
    finished, left_out = [], []
    for folder in _run_folders(runs):
        if (folder / run_folder.FAILURE).exists():
            left_out.append(f"{folder} {run_folder.read_failure(folder)}")
        elif not run_folder.finished(folder):
            left_out.append(f"{folder} has not finished")
        elif not (folder / run_folder.HISTORY).exists():
            left_out.append(f"{folder} is an evaluation, not a training run")
        else:
            finished.append(_read(folder))
    if not finished:
        raise GsiqaError(listing("No finished training run was found", left_out))

    table, out_of_fold = summarise(finished)
    for (model, *setup), rows in table.groupby(["model", "recipe", "data", "split"], sort=False):
        first = rows.iloc[0]
        print(f"{model}, {setup[0]} recipe, on {setup[1]}, split {setup[2]}")
        print(as_text(rows[SHOWN]))
        print(f"Out-of-fold predictions cover {first['oof_scenes']} scene(s).")
        print(f"Best of {first['trials']} trial(s), by validation SRCC: {first['best_trial']}")
        print(*(f"Note: {n}\n" for n in first["note"].split("; ") if n.endswith(FLAGS)), sep="")
    if left_out:
        print(listing("Left out", left_out))
    for path, content in ((out, table), (predictions, out_of_fold)):
        if path:
            write_table(path, content)


def _run_folders(paths: list[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in paths:
        marks = [*path.rglob(run_folder.CONFIG), *path.rglob(run_folder.FAILURE)]
        # Loggers keep a config.yaml of their own further down.
        folders = [
            m.parent
            for m in marks
            if m.name == run_folder.FAILURE or (m.parent / run_folder.SPLIT).exists()
        ]
        if not folders:
            raise GsiqaError(f"{path} is not a run folder, and holds none.")
        found |= {folder.resolve(): folder for folder in sorted(folders)}
    return list(found.values())


def _read(folder: Path) -> Run:
    config = run_folder.read_config(folder)
    data, split = config["data"], config["split"]
    # Options that change which rows there are, or what is trained on.
    keys = ("labels", "root", "sheet", "pattern", "scenes", "views", "seed", "subset")
    options = {key: data.get(key) for key in keys} | data.get("columns", {})
    chosen = [f"{key}={value}" for key, value in options.items() if value not in (None, "all", 0)]
    setup = {
        "model": config["model"]["name"],
        "recipe": config["recipe"],
        "data": " ".join([data["name"], *chosen]),
        "split": split["name"] + (f" seed={split['seed']}" if split.get("seed") else ""),
    }
    return Run(
        folder,
        tuple(setup.items()),
        split.get("fold", 0),
        config["seed"],
        run_folder.validation_srcc(folder),
        read_csv(folder / run_folder.METRICS, text=("scorer", "subset", "note")),
        read_csv(folder / run_folder.PREDICTIONS, text=("id", "scene", "subset")),
    )
