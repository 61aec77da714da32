import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from gsiqa import GsiqaError, table
from gsiqa.analysis.stats.jackknife import Estimate
from gsiqa.analysis.stats.unseen_scene import p_with_unseen_scene
from gsiqa.cli.main import main

MIP = "bicycle flowers garden stump treehill room counter kitchen bonsai".split()  # noqa: SIM905
SCENES = [*MIP, "truck", "train", "drjohnson", "playroom"]
SURVEY = "Submethod,PSNR,SSIM,LPIPS,Size [Bytes],#Gaussians\n"


@pytest.fixture
def scores():
    """Scenes have different numbers of views, so the mean of all rows is another figure."""
    rng, rows = np.random.default_rng(0), []
    for number, scene in enumerate(SCENES):
        for method, gain in {"3dgs": 0, "ours": 0.5, "same": 0}.items():
            psnr = 22 + number + gain + rng.normal(0, 0.1, 2 + number % 3)
            told = {"method": method, "scene": scene, "size_mb": 100 - 90 * gain + number}
            rows += [{**told, "psnr": value, "lpips_3dgs": 1 - value / 40} for value in psnr]
    return pd.DataFrame(rows)


def scene_means(scores, column="psnr"):
    return scores.groupby(["method", "scene"])[column].mean()


def notes(found):
    return " ".join(found.attrs["notes"])


def test_means_and_tests_are_those_of_pandas_and_scipy(scores):
    found, means = table(scores, against="3DGS"), scene_means(scores)
    assert list(found)[:5] == ["method", "psnr", "lpips_3dgs", "size_mb", "scenes"]
    assert found.attrs["conclusion"].startswith("Against 3dgs, ours is better in PSNR (+0.")
    ours, test = (
        found.set_index("method").loc["ours"],
        stats.ttest_rel(means["ours"], means["3dgs"]),
    )
    expected = [means["ours"].mean(), means["ours"][MIP].mean(), test.pvalue]
    assert list(ours[["psnr", "Mip-NeRF 360 psnr", "psnr_p"]]) == pytest.approx(expected)
    assert list(ours[["psnr_low", "psnr_high"]]) == pytest.approx(test.confidence_interval())
    assert ours["lpips_3dgs_difference"] < 0 and ours["lpips_3dgs_wins"] == 13
    assert list(found["lpips_3dgs_verdict"][1:]) == ["no difference shown", "ours is better"]


def test_skewed_differences_seldom_get_a_verdict():
    differences = np.random.default_rng(0).exponential(size=(400, 9)) - 1
    passed = differences[stats.ttest_1samp(differences, 0, axis=1).pvalue < 0.05]
    still = [p_with_unseen_scene(Estimate.of_mean(each)) < 0.05 for each in passed]
    assert sum(still) <= 0.06 * 400 < len(passed)


@pytest.mark.parametrize("lack", ["no rows", "a failed view", "only training views"])
def test_a_lacking_scene_is_never_averaged(scores, lack):
    scores = scores.assign(view="test")
    gone = scores.index[(scores["method"] == "ours") & (scores["scene"] == "garden")]
    if lack == "no rows":
        scores = scores.drop(gone)
    elif lack == "a failed view":
        scores.loc[gone[0], ["psnr", "lpips_3dgs"]] = np.nan
    else:
        scores.loc[gone, "view"] = "train"
    found = table(scores, against="3dgs")
    ours = found.iloc[-1]
    assert ours[["psnr", "size_mb", "Mip-NeRF 360 psnr"]].isna().all()
    assert ours["scenes"] == ours["psnr_scenes"] == 12 and ours["Deep Blending psnr"] > 30
    assert "ours lacks scores in garden" in notes(found)


def test_the_last_iteration_and_the_test_views_count(scores):
    last = scores.assign(iteration=30000, view="novel")
    early, seen = last.assign(iteration=7000, psnr=1.0), last.assign(view="train", psnr=50.0)
    every = pd.concat([early, seen, last], ignore_index=True)
    assert table(every)["psnr"].tolist() == pytest.approx(table(scores)["psnr"].tolist())
    assert set(table(every, only={"iteration": 7000})["psnr"]) == {1}
    assert set(table(every, only={"view": "train"})["psnr"]) == {50}
    with pytest.raises(GsiqaError, match="cannot be averaged"):
        table(every, only={"iteration": [7000, 30000]})


@pytest.mark.parametrize(
    ("scenes", "groups"),
    [
        (["Dr. Johnson", "Truck"], ["Tanks and Temples", "Deep Blending"]),
        (["fern", "horns", "room"], ["LLFF"]),
        (["office", "room", "chair"], ["all scenes"]),
        (["office", "truck", "train"], ["Tanks and Temples", "other scenes"]),
    ],
)
def test_the_usual_scenes_are_grouped(scenes, groups):
    found = table(pd.DataFrame({"method": "a", "scene": scenes, "psnr": 20.0}))
    assert list(found.attrs["tables"])[:-1] == groups


def test_latex_marks_ties_as_printed_and_compiles(tmp_path):
    names = ["a_b%&#{", "λ 高 ą é", "[c]^~\\"]
    frame = pd.DataFrame({"method": names, "scene": "x_1", "psnr": [27.411, 27.414, 27.4]})
    table(frame.assign(LPIPS=[0.2, 0.1, 0.3]), out=tmp_path / "t.tex", appendix=tmp_path / "a.tex")
    lines = (tmp_path / "t.tex").read_text().splitlines()
    assert lines[2] == r"Method & PSNR$\uparrow$ & LPIPS$\downarrow$ \\"
    assert r"a\_b\%\&\#\{ & \textbf{27.41} & \underline{0.200} \\" in lines
    assert lines[-3].endswith(r"é & \textbf{27.41} & \textbf{0.100} \\")
    if shutil.which("pdflatex"):
        page = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\input{a}"
        (tmp_path / "page.tex").write_text(page + r"\end{document}")
        command = ["pdflatex", "-draftmode", "-halt-on-error", "page.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_surveys_rows_stand_beside_ours(scores, tmp_path):
    for scene, psnr in (("train", 20), ("truck", 24)):
        rows = f"Baseline,{psnr},0.8,0.2,5000000,1\n-small,19,0.7,0.3,1000000,1\n,1,1,1,9,1\n"
        write(tmp_path / "SOG/results/TanksAndTemples" / f"{scene}.csv", SURVEY + rows)
    for name, psnr in (("MipNeRF360", 27), ("TanksAndTemples", 23), ("DeepBlending", 29)):
        write(tmp_path / "all" / f"{name}.csv", f"Method,{SURVEY}3dgs,Baseline,{psnr},0.8,0.2,7e8,")
    found = table([scores, tmp_path], against="ours", out=tmp_path / "t.md").set_index("method")
    assert list(found.index) == ["3dgs†", "SOG", "SOG-small", "3dgs", "same", "ours"]
    assert list(found["source"]) == ["published"] * 3 + ["scored"] * 3
    expected = [(9 * 27 + 2 * 23 + 2 * 29) / 13, 0.2, 700]
    assert list(found.loc["3dgs†", ["psnr", "lpips_3dgs", "size_mb"]]) == pytest.approx(expected)
    assert found.loc["SOG", "Tanks and Temples psnr"] == 22 and np.isnan(found.loc["SOG", "psnr"])
    assert list(found["psnr_verdict"][:2]) == ["no scene in common", "too few scenes to tell"]
    assert "| SOG† |" in (text := (tmp_path / "t.md").read_text()) and "† Published" in text

    fewer = table([scores[scores["scene"] != "flowers"], tmp_path / "all"]).iloc[0]
    assert np.isnan(fewer["Mip-NeRF 360 psnr"]) and fewer["Deep Blending psnr"] == 29


def test_any_table_can_be_declared_published(scores):
    printed = pd.DataFrame({"Method": ["Zip"], "Dataset": ["360_v2"], "LPIPS": [0.189]})
    found = table(scores, published=printed).iloc[0]
    assert (found["source"], found["Mip-NeRF 360 lpips_3dgs"]) == (
        "published",
        pytest.approx(0.189),
    )


def test_the_tools_results_are_read_at_their_last_iteration(tmp_path):
    for number, run in enumerate(["hac/garden", "hac/room", "mip/garden", "mip/room"]):
        figures = {f"ours_{n}": {"PSNR": n / 1000 + number, "LPIPS": 0.2} for n in (30000, 7000)}
        write(tmp_path / run / "results.json", json.dumps(figures))
    found = table(tmp_path)[["method", "psnr", "lpips_3dgs"]]
    assert found.to_numpy().tolist() == [["hac", 30.5, 0.2], ["mip", 32.5, 0.2]]
    assert list(table(tmp_path / "mip/room/results.json").iloc[0, :2]) == ["mip", 33]
    stats_of_gsplat = {"psnr": 25, "lpips": 0.1, "num_GS": 9}
    write(tmp_path / "gsplat/room/stats/val_step29999.json", json.dumps(stats_of_gsplat))
    write(tmp_path / "gsplat/room/cfg.yml", "lpips_net: alex\n")
    with pytest.raises(GsiqaError, match="lpips_alex for gsplat"):
        table(tmp_path)


def test_variants_of_a_metric_never_share_a_column(scores):
    ours, rest = (scores[(scores["method"] == "ours") == side] for side in (True, False))
    other = ours.rename(columns={"lpips_3dgs": "lpips_vgg"})
    with pytest.raises(GsiqaError, match="lpips_3dgs and lpips_vgg give other numbers"):
        table([rest, other])
    apart = table([rest, other], ["lpips_3dgs", "lpips_vgg"])
    assert apart["lpips_vgg"].notna().tolist() == [False, False, True]
    bare = table([rest, ours.rename(columns={"lpips_3dgs": "LPIPS"})])
    assert bare["lpips_3dgs"].notna().all() and "taken for lpips_3dgs" in notes(bare)


def test_the_command_opens_with_its_conclusion(scores, save, gsiqa, capsys, tmp_path):
    gsiqa("table", save(scores), "--report", tmp_path / "t.html", "--appendix", tmp_path / "a.csv")
    first = capsys.readouterr().out.splitlines()[0]
    assert first.startswith("Over 13 scenes, ours has the best PSNR (28.")
    assert first in (tmp_path / "t.html").read_text()
    each = pd.read_csv(tmp_path / "a.csv").set_index(["method", "scene"])["psnr"].sort_index()
    assert each.tolist() == pytest.approx(scene_means(scores).tolist())


def test_from_output_folders_to_latex_in_two_commands(tmp_path):
    """Four methods, thirteen scenes, two iterations and one missing run."""
    rng, rows = np.random.default_rng(0), []
    for scene in SCENES:
        photograph = rng.integers(60, 200, (12, 12, 3), np.uint8)
        for method, noise in {"3dgs": 12, "mip": 12, "ours": 6, "scaffold": 9}.items():
            for iteration, worse in {7000: 3, 30000: 1}.items():
                if (method, scene) == ("scaffold", "stump"):
                    continue
                render = photograph + rng.integers(0, noise * worse, photograph.shape, np.uint8)
                run = tmp_path / "output" / method / scene
                for folder, pixels in {"gt": photograph, "renders": render}.items():
                    (views := run / f"test/ours_{iteration}" / folder).mkdir(parents=True)
                    Image.fromarray(pixels).save(views / "00000.png")
                write(run / f"point_cloud/iteration_{iteration}/point_cloud.ply", "." * iteration)
                error = np.mean(np.square(render - photograph, dtype=float))
                rows.append((method, scene, iteration, 10 * np.log10(255**2 / error)))
    scores, tex, csv = (str(tmp_path / name) for name in ("scores.csv", "t.tex", "t.csv"))
    main(["score", str(tmp_path / "output"), "--scorer", "psnr", "--out", scores])
    main(["table", scores, "--against", "3dgs", "--out", tex, "--out", csv])

    plain = pd.DataFrame(rows, columns=["method", "scene", "iteration", "psnr"])
    wide = plain.query("iteration == 30000").pivot(index="scene", columns="method", values="psnr")
    found = pd.read_csv(csv, index_col="method").sort_index()
    assert list(found["psnr"]) == pytest.approx(list(wide.mean(skipna=False)), nan_ok=True)
    test = stats.ttest_rel(wide["scaffold"], wide["3dgs"], nan_policy="omit")
    ends = found.loc["scaffold", ["psnr_low", "psnr_high"]]
    assert list(ends) == pytest.approx(test.confidence_interval(), abs=1e-4)
    lines = (tmp_path / "t.tex").read_text()
    assert rf"ours & \textbf{{{wide['ours'][MIP].mean():.2f}}} & \textbf{{0.030}} &" in lines
    assert (
        rf"scaffold & -- & -- & \underline{{{wide['scaffold'][SCENES[9:11]].mean():.2f}}}" in lines
    )


def test_totals_are_no_scene_and_scenes_are_no_models(scores):
    total = pd.DataFrame({"method": ["Total"], "psnr": [999.0]})
    assert table(pd.concat([scores, total])).equals(table(scores))
    with pytest.raises(GsiqaError, match="--column scene=HEADER"):
        table(scores.drop(columns="scene"))


@pytest.mark.parametrize("header", ["SSIM", "ssim"])
def test_a_papers_ssim_is_the_original_scripts_in_any_letter_case(header):
    ours = pd.DataFrame({"method": ["ours"], "scene": "room", "ssim_3dgs": 0.9})
    theirs = pd.DataFrame({"method": ["HAC"], "scene": "room", header: 0.8})
    assert table(ours, published=theirs)["ssim_3dgs"].tolist() == [0.8, 0.9]
    with pytest.raises(GsiqaError, match="cannot share a column"):
        table(ours, published=theirs.set_axis(["method", "scene", "ssim"], axis=1).assign(id="a"))
