import optuna
import pandas as pd
import pytest
import yaml
from optuna.storages.journal import JournalFileBackend, JournalStorage
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gsiqa.cli import main
from gsiqa.io import run_files
from gsiqa.models import checkpoint
from gsiqa.runs.trial import free_slot
from gsiqa.training.module import QualityModule
from tests import commands

pytestmark = pytest.mark.usefixtures("blank_figures")

STUDY = ["sweep=optuna", "optim.lr=tag(log,interval(1e-3,1e-1))", "trainer.max_epochs=1"]


def trials_of(folder):
    storage = JournalStorage(JournalFileBackend(str(folder / "study.journal")))
    return optuna.load_study(study_name="gsiqa", storage=storage).trials


def test_a_grid_over_folds_and_its_summary(toy, tmp_path, capsys):
    sweep = [*toy, "split.fold=0,1,2,3,4", "optim.lr=0.03,1e30", f"output_dir={tmp_path / 'sweep'}"]
    with pytest.raises(SystemExit, match="Trial 1 failed, and the others went on"):
        commands.train("-m", *sweep)
    outputs = ["--out", str(tmp_path / "table.csv"), "--predictions", str(tmp_path / "oof.csv")]
    main.main(["summarize", str(tmp_path / "sweep"), *outputs])
    assert "Left out (5)" in capsys.readouterr().out

    good = [tmp_path / "sweep" / str(number) for number in range(0, 10, 2)]
    each = pd.Series([pd.read_csv(folder / "metrics.csv")["plcc"][0] for folder in good])
    row = pd.read_csv(tmp_path / "table.csv").iloc[0]
    assert (row["runs"], row["plcc_mean"], row["plcc_std"]) == pytest.approx(
        (5, each.mean(), each.std())
    )
    pooled = pd.read_csv(tmp_path / "oof.csv").set_index("id")["score"]
    tested = pd.concat(map(commands.predictions, good)).set_index("id")["tiny_cnn"]
    assert len(pooled) == 45 and pooled.to_dict() == pytest.approx(tested.to_dict())

    written = (good[0] / "best.ckpt").stat().st_mtime_ns
    with pytest.raises(SystemExit, match="holds another trial"):
        commands.train("-m", *sweep, "seed=1")
    commands.train("-m", *toy, "split.fold=0", "optim.lr=0.03", sweep[-1])
    assert (good[0] / "best.ckpt").stat().st_mtime_ns == written


def test_the_summary_chooses_by_validation_and_not_by_test(toy, tmp_path):
    commands.train("-m", *toy, "trainer.max_epochs=1,2", f"output_dir={tmp_path}")
    tested = [pd.read_csv(tmp_path / name / "metrics.csv")["plcc"][0] for name in "01"]
    worse = int(tested[1] < tested[0])
    for number in (0, 1):
        (tmp_path / str(number) / "history.csv").write_text(
            f"epoch,val_srcc\n1,{int(number == worse)}\n"
        )
    main.main(["summarize", str(tmp_path), "--out", str(tmp_path / "table.csv")])
    assert pd.read_csv(tmp_path / "table.csv")["plcc_mean"][0] == pytest.approx(min(tested))


def test_a_study_goes_on_after_an_interruption(toy, tmp_path, monkeypatch):
    study, step = ["-m", *toy, *STUDY, f"output_dir={tmp_path}"], QualityModule.training_step

    def interrupted(module, *arguments):
        if (tmp_path / "1").exists():
            raise KeyboardInterrupt
        return step(module, *arguments)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(QualityModule, "training_step", interrupted)
        commands.train(*study, "hydra.sweeper.n_trials=3")
    assert [trial.state.name for trial in trials_of(tmp_path)] == ["COMPLETE", "RUNNING"]
    commands.train(*study, "hydra.sweeper.n_trials=4")
    trials = trials_of(tmp_path)
    assert len({trial.params["optim.lr"] for trial in trials}) == 4
    for trial in trials:
        record = checkpoint.read(tmp_path / str(trial.number) / "best.ckpt").card.training
        assert (trial.value, trial.params["optim.lr"]) == (
            record.chosen.val_srcc,
            record.config["optim"]["lr"],
        )
    with pytest.raises(SystemExit, match="study of other settings"):
        commands.train(*study, "seed=1")


def test_sweeps_under_ddp_give_each_trial_what_it_gets_alone(toy, tmp_path):
    ddp = [*toy, "trainer=ddp_cpu", "trainer.max_epochs=1"]
    commands.train(
        "-m", *ddp, *STUDY, "hydra.sweeper.n_trials=2", f"output_dir={tmp_path / 'study'}"
    )
    rates = [trial.params["optim.lr"] for trial in trials_of(tmp_path / "study")]
    grid = [f"optim.lr={rates[1]}", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    commands.run("train.py", "-m", *ddp, *grid, f"output_dir={tmp_path / 'grid'}")
    study = [commands.predictions(tmp_path / "study" / name) for name in "01"]
    assert not study[0].equals(study[1])
    pd.testing.assert_frame_equal(commands.predictions(tmp_path / "grid/0"), study[1], rtol=1e-4)


def test_a_trial_under_submitit_logs_to_wandb(toy, tmp_path):
    options = ["hydra/launcher=submitit_local", "logger=wandb", "seed=1", "trainer.max_epochs=1"]
    commands.run("train.py", "-m", *toy, *options, cwd=tmp_path)
    (sweep,) = (tmp_path / "runs").iterdir()
    assert yaml.safe_load((sweep / "0" / "config.yaml").read_text())["seed"] == 1
    (record,) = sweep.glob("0/wandb/offline-run-*/run-*.wandb")
    for expected in (sweep.name, "val_srcc", "test/tiny_cnn/all/srcc", "Scores of", "table-file"):
        assert expected.encode() in record.read_bytes()


def test_trials_in_one_process_do_not_share_a_wandb_run(toy, tmp_path):
    commands.train(
        "-m", *toy, "logger=wandb", "seed=0,1", "trainer.max_epochs=1", f"output_dir={tmp_path}"
    )
    assert len({path.name for path in tmp_path.glob("[01]/wandb/offline-run-*/run-*.wandb")}) == 2


def test_tensorboard(toy, tmp_path):
    commands.train(*toy, "logger=tensorboard", f"output_dir={tmp_path}")
    events = EventAccumulator(str(tmp_path / "logs" / "version_0")).Reload()
    logged = [event.value for event in events.Scalars("val_srcc")]
    assert max(logged) == pytest.approx(run_files.validation_srcc(tmp_path)) and len(logged) == 4
    assert len(events.Tags()["images"]) == 2


@pytest.mark.parametrize(
    ("environment", "options", "cause"),
    [
        ({"TORCHELASTIC_RUN_ID": "1"}, ["seed=0,1"], "every rank would run a sweep"),
        ({"SLURM_STEP_NUM_TASKS": "4"}, STUDY, "every rank would run a sweep"),
        ({}, [*STUDY, "split.fold=0,1"], r"cannot search over split\.fold"),
        ({}, ["sweep=optuna"], "nothing to search"),
    ],
)
def test_sweeps_that_cannot_be_right_are_refused(
    toy, tmp_path, monkeypatch, environment, options, cause
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SystemExit, match=cause):
        commands.train("-m", *toy, *options, f"output_dir={tmp_path}")
    assert not list(tmp_path.iterdir())


def test_trials_side_by_side_take_different_slots(tmp_path):
    with free_slot(tmp_path) as first:
        with free_slot(tmp_path) as second:
            assert (first, second) == (0, 1)
        with free_slot(tmp_path) as third:
            assert third == 1
