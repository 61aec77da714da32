"""Every model composes, steps, saves, loads and scores."""

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

import gsiqa
from gsiqa import registry
from gsiqa.analysis.stats.correlation import plcc
from gsiqa.cli import main
from gsiqa.media.opener import Opener
from gsiqa.models import checkpoint
from gsiqa.runs.config import compose_recipe, model_names
from tests import commands

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def kind_of(model):
    return registry.samplers.get(compose_recipe(model)["sampler"]["name"]).kind


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("model", model_names())
def test_train_then_score(model, device, tmp_path, request):
    study = request.getfixturevalue(f"{kind_of(model)}_study")
    on_device = ["trainer.accelerator=gpu", "trainer.precision=auto"] if device == "cuda" else []
    commands.train(*commands.tiny(model), *commands.on_table(study, tmp_path), *on_device)
    tested = commands.predictions(tmp_path)
    scorer = gsiqa.load(tmp_path / "best.ckpt", device)
    assert scorer.card.recipe == "quick"
    # On a GPU the test's rows shared forward passes, and bfloat16 may round those otherwise.
    alone = [scorer(study.parent / name) for name in tested["id"][::-1]][::-1]
    rounding = 0 if device == "cpu" else 0.02
    assert alone == pytest.approx(tested[model].tolist(), abs=rounding, rel=0)

    # Validation went through the same views and weights as the saved scorer does.
    record = scorer.card.training
    labels = pd.read_csv(study).set_index("file")["mos"]
    scores = np.array([scorer(study.parent / name) for name in record.partitions["val"]])
    found = plcc(scores, labels[record.partitions["val"]].to_numpy())
    assert found == pytest.approx(record.chosen.val_plcc, abs=1e-3 if device == "cpu" else 0.05)

    if kind_of(model) == "video":
        video = Opener().open(study.parent / tested["id"][3])
        frames = np.stack(list(video.frames(range(len(video)))))
        (tmp_path / "frames").mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(tmp_path / "frames" / f"{number}.png")
        assert scorer(tmp_path / "frames") == scorer(frames) == alone[3]
        with pytest.raises(gsiqa.GsiqaError, match="scores videos"):
            scorer(tmp_path / "frames" / "0.png")


def test_dover_reports_its_parts_on_the_scale_of_the_rows_it_has_seen(video_study, tmp_path):
    commands.train(*commands.tiny("dover"), *commands.on_table(video_study, tmp_path))
    assert list(commands.predictions(tmp_path))[4:] == [
        "dover",
        "dover_technical",
        "dover_aesthetic",
    ]
    scorer = gsiqa.load(tmp_path / "best.ckpt")
    seen = [*scorer.card.training.partitions["train"], *scorer.card.training.partitions["val"]]
    labels = pd.read_csv(video_study).set_index("file")["mos"][seen]
    for _, scores in pd.DataFrame(scorer.parts(video_study.parent / n) for n in seen).items():
        assert (scores.mean(), scores.std()) == pytest.approx((labels.mean(), labels.std()))


@pytest.mark.parametrize("model", ["maniqa", "fastvqa", "vsfa"])
def test_a_run_in_bfloat16_is_repeated_by_eval(model, tmp_path, request):
    table = commands.on_table(request.getfixturevalue(f"{kind_of(model)}_study"), tmp_path / "run")
    options = ["trainer.precision=bf16-mixed", "trainer.gradient_clip_val=1"]
    commands.train(*commands.tiny(model), *table, *options)
    best = f"checkpoint={tmp_path / 'run' / 'best.ckpt'}"
    commands.evaluate(best, "trainer.accelerator=cpu", f"output_dir={tmp_path / 'again'}")
    assert commands.predictions(tmp_path / "again").equals(commands.predictions(tmp_path / "run"))
    assert "bf16-mixed" in (tmp_path / "again" / "report.html").read_text()


def test_list_shows_every_model_and_metric(capsys):
    main.main(["list"])
    scorers, models = (t.splitlines()[1:] for t in capsys.readouterr().out.split("\n\n"))
    assert [line.split()[:2] for line in models] == [[n, kind_of(n)] for n in model_names()]
    assert {"psnr yes higher", "brisque no lower"} < {" ".join(s.split()[:3]) for s in scorers}


def test_imported_dover_weights_are_fused_as_the_authors_do():
    published = compose_recipe("dover")["published"]
    technical, aesthetic = 0.2, -0.05
    weights, scale = published["network"]["part_weights"], published["scales"]["score"]
    found = (weights[0] * technical + weights[1] * aesthetic - scale["mean"]) / scale["deviation"]
    expected = 0.6104 * (technical - 0.1107) / 0.07355 + 0.3896 * (aesthetic + 0.08285) / 0.03774
    assert found == pytest.approx(expected)


def test_import_weights(tmp_path):
    state = registry.networks.build(compose_recipe("fastvqa_m")["network"]).state_dict()
    theirs = {}
    for name, tensor in state.items():
        if ".head." in name:
            name = name.replace("branch.head.1", "vqa_head.fc_hid").replace(
                "branch.head.4", "vqa_head.fc_last"
            )
            tensor = tensor[..., None, None, None] if tensor.ndim == 2 else tensor
        theirs["module." + name.replace("branch.", "fragments_")] = tensor
    results = np.float64(0.87), np.float64(0.88), np.float64(0.69), np.float32(7.1)
    torch.save({"state_dict": theirs, "validation_results": results}, tmp_path / "theirs.pth")
    arguments = [str(tmp_path / "theirs.pth"), "--out", str(tmp_path / "ours.ckpt")]
    with pytest.raises(SystemExit, match=r"do not fit HyperIqa"):
        main.main(["import-weights", "hyperiqa", *arguments])
    main.main(["import-weights", "fastvqa_m", *arguments])
    imported = checkpoint.read(tmp_path / "ours.ckpt")
    torch.testing.assert_close(imported.weights, state)
    assert gsiqa.load(tmp_path / "ours.ckpt").precision == "32-true"
    assert imported.card.maps["score"](0.023889644 + 0.030781006) == pytest.approx(
        1 / (1 + np.e**-1)
    )
    with pytest.raises(SystemExit, match="not overwritten"):
        main.main(["import-weights", "fastvqa_m", *arguments])
