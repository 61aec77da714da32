import re
import shutil

import pandas as pd
import pytest
import yaml
from hydra import compose, initialize_config_dir
from PIL import Image
from scipy import stats

import gsiqa
from gsiqa.models import checkpoint
from gsiqa.runs.config import conf_dir, quoted
from tests import commands
from tests.studies import noisy


def test_the_run_folder(toy_run):
    split, tested = pd.read_csv(toy_run / "split.csv"), commands.predictions(toy_run)
    assert list(split) == ["id", "scene", "subset", "partition"]
    assert list(tested) == ["id", "scene", "subset", "mos", "tiny_cnn"]
    assert tested["id"].tolist() == split["id"][split["partition"] == "test"].tolist()

    metrics = pd.read_csv(toy_run / "metrics.csv")
    assert list(metrics)[:8] == [
        "scorer",
        "subset",
        "n",
        "srcc",
        "plcc",
        "krcc",
        "plcc_fitted",
        "rmse",
    ]
    assert metrics["subset"].tolist() == ["all", "geometry", "color", "mix"]
    assert metrics["plcc"][0] == pytest.approx(stats.pearsonr(tested["mos"], tested["tiny_cnn"])[0])
    assert metrics["srcc"][0] > 0.9
    assert abs(tested["tiny_cnn"].mean() - tested["mos"].mean()) < 20

    history = pd.read_csv(toy_run / "history.csv")
    assert (
        checkpoint.read(toy_run / "best.ckpt").card.training.chosen.val_srcc
        == history["val_srcc"].max()
    )
    assert not re.search(r"(src|href)=\"(?!data:)", (toy_run / "report.html").read_text())


@pytest.mark.parametrize("options", [["data.workers=2"], ["data.cache_gb=0"]])
def test_the_same_seed_gives_the_same_file(toy, toy_run, tmp_path, options):
    commands.train(*toy, *options, f"output_dir={tmp_path}")
    assert (tmp_path / "predictions.csv").read_bytes() == (toy_run / "predictions.csv").read_bytes()


def test_test_labels_and_row_order_have_no_effect_on_the_model(toy, toy_run, image_study, tmp_path):
    table, tested = pd.read_csv(image_study), commands.predictions(toy_run)
    table.loc[table["file"].isin(tested["id"]), "mos"] *= -3
    table[::-1].to_csv(tmp_path / "changed.csv", index=False)
    changed = [f"data.labels={tmp_path / 'changed.csv'}", f"data.root={image_study.parent}"]
    commands.train(*toy, *changed, f"output_dir={tmp_path / 'run'}")
    assert commands.predictions(tmp_path / "run")["tiny_cnn"].equals(tested["tiny_cnn"])


def test_another_seed_gives_another_model_on_the_same_split(toy, toy_run, tmp_path):
    commands.train(*toy, "seed=1", f"output_dir={tmp_path}")
    assert (tmp_path / "split.csv").read_text() == (toy_run / "split.csv").read_text()
    assert not commands.predictions(tmp_path).equals(commands.predictions(toy_run))


def test_the_checkpoint_remembers_the_resize(toy, image_study, tmp_path):
    commands.train(*toy, "data.resize=40", "trainer.max_epochs=1", f"output_dir={tmp_path}")
    tested, scorer = commands.predictions(tmp_path), gsiqa.load(tmp_path / "last.ckpt", "cpu")
    image = Image.open(image_study.parent / tested["id"][0])
    assert (
        scorer(image)
        == scorer(image.resize((44, 40), Image.Resampling.BICUBIC))
        == tested["tiny_cnn"][0]
    )


def test_training_on_one_subset_still_tests_on_all(toy, tmp_path):
    commands.train(*toy, "data.subset=color", "trainer.max_epochs=1", f"output_dir={tmp_path}")
    subsets = pd.read_csv(tmp_path / "split.csv").groupby("partition")["subset"].nunique()
    assert subsets.to_dict() == {"train": 1, "val": 1, "test": 3}


def test_the_papers_split_is_marked_as_sharing_scenes(toy, tmp_path, capsys):
    commands.train(*toy, "split=paper", "trainer.max_epochs=1", f"output_dir={tmp_path}")
    assert "share scenes" in capsys.readouterr().out
    assert "share scenes" in (tmp_path / "report.html").read_text()
    assert pd.read_csv(tmp_path / "metrics.csv")["note"].str.contains("shares scenes").all()


def test_every_output_of_the_demo_says_that_its_labels_are_computed(plugin, tmp_path, capsys):
    commands.train(
        *plugin, "data.scenes=3", "data.views=1", "trainer.max_epochs=1", f"output_dir={tmp_path}"
    )
    texts = [
        (tmp_path / n).read_text()
        for n in ("report.html", "metrics.csv", "predictions.csv", "config.yaml")
    ]
    texts += [capsys.readouterr().out, *checkpoint.read(tmp_path / "best.ckpt").card.notes]
    assert len(texts) == 6 and all("not human scores" in text for text in texts)


def test_the_papers_row_stands_beside_ours_and_users_text_stays_text(image_study, tmp_path):
    shutil.copytree(image_study.parent, tmp_path / "data")
    table = pd.read_csv(image_study)
    table["scene"] = "=<script>$\\bad{$" + table["scene"]
    table.to_csv(tmp_path / "data" / "labels.csv", index=False)
    data = ["data=ieval15k", f"data.root={tmp_path / 'data'}", f"output_dir={tmp_path / 'run'}"]
    commands.train(*commands.tiny("hyperiqa"), *data)
    page = (tmp_path / "run" / "report.html").read_text()
    assert "0.9407" in page and "<script" not in page
    assert commands.predictions(tmp_path / "run")["scene"].str.startswith("'=").all()


def test_a_data_set_from_a_plugin(plugin, tmp_path):
    for scene in range(3):
        (tmp_path / f"place{scene}").mkdir()
        for level in range(4):
            Image.fromarray(noisy(scene, level, (40, 40, 3))).save(
                tmp_path / f"place{scene}/{9 - level}.png"
            )
    data = ["data=rated_folders", f"data.root={tmp_path}", f"output_dir={tmp_path / 'run'}"]
    commands.train(*plugin, *data, "trainer.max_epochs=1")
    assert commands.predictions(tmp_path / "run")["mos"].tolist() == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["model=hyperiqa"], r"resnet50\.tv_in1k cannot be had(.|\n)*model\.pretrained=DIR"),
        (["model=dover"], "trains on videos"),
        (["model=nothing"], "Unknown model 'nothing'"),
        (["optim.lr=fast"], r"optim\.lr=fast: input should be a valid number"),
        (["+network.widht=3"], "Did you mean 'width'"),
        (["+trainer.max_epoch=3"], "Did you mean 'max_epochs'"),
        (["data.subset=colour"], "Did you mean 'color'"),
        (["split.fold=5"], "0 to 4"),
        (["split=none"], "nothing to train on"),
        (["data.labels=Größe (1).csv"], r"Cannot read .*Größe \(1\)\.csv"),
        (["sweep=optuna"], "needs -m"),
    ],
)
def test_bad_requests_get_one_message_and_leave_nothing(toy, tmp_path, options, cause):
    with pytest.raises(SystemExit, match=cause):
        commands.train(*toy, *options, f"output_dir={tmp_path / 'run'}")
    assert not (tmp_path / "run").exists()


def test_unreadable_files_are_all_listed_before_training(toy, image_study, tmp_path):
    shutil.copytree(image_study.parent, tmp_path / "data")
    (tmp_path / "data" / "s0_1.png").write_bytes(b"")
    (tmp_path / "data" / "s4_8.png").write_bytes(
        (tmp_path / "data" / "s4_8.png").read_bytes()[:900]
    )
    with pytest.raises(
        SystemExit, match=r"row 3: .*s0_1\.png: it is empty.\n.*row 46: .*s4_8\.png"
    ):
        commands.train(*toy, f"data.labels={tmp_path / 'data' / 'labels.csv'}")


def test_the_documented_variant_of_a_built_in_recipe(tmp_path, capsys):
    (recipe,) = re.findall(
        r"```yaml\n(.*?)```", (commands.ROOT / "docs/reference/extending.md").read_text(), re.S
    )
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "wide_crops.yaml").write_text(recipe)
    commands.train("--config-dir", tmp_path, "model=wide_crops", "--cfg", "job", "--resolve")
    config = yaml.safe_load(capsys.readouterr().out)
    assert (config["recipe"], config["network"]["name"], config["network"]["size"]) == (
        "own",
        "hyperiqa",
        320,
    )


def test_a_config_that_hydra_would_ignore_is_refused(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "maniqa.yaml").write_text("name: mine")
    with pytest.raises(SystemExit, match="built-in name"):
        commands.train("--config-dir", tmp_path)


@pytest.mark.parametrize(
    ("options", "recipe"),
    [
        ([], "quick"),
        (["recipe=paper"], "paper"),
        (["data=table"], "paper"),
        (["data=vbench", "recipe=quick"], "quick"),
    ],
)
def test_the_demo_alone_defaults_to_the_quick_recipe(options, recipe):
    with initialize_config_dir(str(conf_dir()), version_base="1.3"):
        assert compose("train", options).recipe == recipe


@pytest.mark.parametrize("text", [r"(?P<scene>\w+)/.*\.png", "it's, größer", "C:\\data\\"])
def test_text_reaches_the_configuration_as_typed(text):
    with initialize_config_dir(str(conf_dir()), version_base="1.3"):
        assert compose("train", quoted(["data=table", f"data.pattern={text}"])).data.pattern == text
