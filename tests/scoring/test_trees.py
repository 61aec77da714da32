"""Trees of methods and scenes as people keep them, and what is kept between runs."""

import itertools

import numpy as np
import pandas as pd
import pytest

import gsiqa
from gsiqa.scoring.scorers import kept
from gsiqa.scoring.scorers.metric import MetricScorer
from tests.scoring.pictures import save
from tests.scoring.renders import BASE, psnr, score

METHODS = ("mip_splatting", "new", "base-v2")
KNOWN = {"garden": "360_v2", "room": "360_v2", "train": "tandt", "dr_johnson": "db"}
OWN = {"my_desk": "indoor", "lab_1": "indoor", "lab_2": "indoor", "yard": "outdoor"}


def run(folder, level, scene=0, place="test/ours_30000"):
    """A render that is `level` brighter than its scene's photograph."""
    photograph = np.roll(BASE, 5 * scene, 1)
    save(folder / place / "gt/00000.png", photograph)
    save(folder / place / "renders/00000.png", photograph + level)


def tree(root, layout, scenes, methods=METHODS):
    truth = []
    for (m, method), (s, scene) in itertools.product(enumerate(methods), enumerate(scenes)):
        # One run is missing.
        if (m, s) != (1, 2):
            run(root / layout.format(m=method, s=scene, d=scenes[scene]), 1 + m + 4 * s, s)
            truth.append((1 + m + 4 * s, method, scene, scenes[scene]))
    return sorted(truth)


@pytest.mark.parametrize("scenes", [KNOWN, OWN], ids=["known", "own"])
@pytest.mark.parametrize(
    "layout",
    [
        *("{m}/{s}", "{s}/{m}", "{m}/{d}/{s}", "{d}/{s}/{m}", "{d}/{m}/{s}", "{s}_{m}", "{m}_{s}"),
        *("{d}/{s}_{m}", "{m}/{s}/2025-01-31_120000", "{m}/output/{s}"),
    ],
)
def test_method_scene_and_data_set_are_inferred(tmp_path, layout, scenes):
    levels, methods, names, sets = zip(*tree(tmp_path / "output", layout, scenes), strict=True)
    table = gsiqa.score(tmp_path / "output", "psnr").sort_values("psnr", ascending=False)
    assert list(table["psnr"]) == psnr(*levels)
    assert (tuple(table["method"]), tuple(table["scene"])) == (methods, names)
    assert tuple(table.get("dataset", ())) == (sets if "{d}" in layout else ())


@pytest.mark.parametrize("scenes", [KNOWN, OWN], ids=["known", "own"])
def test_a_part_of_a_tree_gets_the_same_names(tmp_path, scenes):
    first = next(iter(scenes))
    tree(tmp_path / "a", "{m}/{s}", scenes)
    tree(tmp_path / "b", "{s}/{m}", scenes)
    table = gsiqa.score(tmp_path / "a" / METHODS[0], "psnr")
    assert (set(table["method"]), set(table["scene"])) == ({METHODS[0]}, set(scenes))
    table = gsiqa.score(tmp_path / "b" / first, "psnr")
    assert (set(table["method"]), set(table["scene"])) == (set(METHODS), {first})


@pytest.mark.parametrize(
    "pattern", ["SCENE/METHOD", "out/{scene}/{method}/", r"(?P<scene>\w+)/(?P<method>\w+)"]
)
def test_a_pattern_overrides_what_is_inferred(tmp_path, pattern):
    run(tmp_path / "out/a/garden", 1)
    table = gsiqa.score(tmp_path / "out", "psnr", pattern=pattern)
    assert list(table.loc[0, ["method", "scene", "iteration"]]) == ["garden", "a", 30000]
    for wrong, cause in {"SCENE+METHOD": "not match", "{scen}": "'scene'", "a": "needs"}.items():
        with pytest.raises(gsiqa.GsiqaError, match=cause):
            gsiqa.score(tmp_path / "out", "psnr", pattern=wrong)


def test_a_codecs_levels_form_a_curve(tmp_path):
    for (m, method), (n, rate) in itertools.product(
        enumerate("ab"), enumerate(("0.1", "2e-3", "q3"))
    ):
        run(folder := tmp_path / "output" / method / "garden" / rate, 8 >> n)
        (model := folder / "point_cloud/iteration_30000").mkdir(parents=True)
        (model / "point_cloud.ply").write_bytes(bytes(100 << n >> m))
    table = gsiqa.score(tmp_path / "output", "psnr")
    assert (set(table["method"]), table["level"].nunique()) == ({"a", "b"}, 3)
    assert "a q3" in table.attrs["conclusion"]
    rates = gsiqa.codecs(table, quality="psnr", anchor="a")
    assert list(rates["bd_rate"]) == pytest.approx([-50, -50])


def test_each_run_gives_its_last_test_views_and_its_size(tmp_path, weights, capsys):
    for method, last in {"ours": 30000, "fast": 9000}.items():
        folder = tmp_path / "output" / method / "garden"
        for level, (split, step) in enumerate(itertools.product(("test", "train"), (7000, last))):
            run(folder, level + 1, place=f"{split}/ours_{step}")
            (model := folder / f"point_cloud/iteration_{step}").mkdir(parents=True, exist_ok=True)
            for name, size in {"point_cloud.ply": step, "color_mlp.pt": 500, "web.sog": 9}.items():
                (model / name).write_bytes(bytes(size))
    score(tmp_path / "output", "--scorer=3dgs", "--weights", weights, "--out", tmp_path / "s.csv")
    table = pd.read_csv(tmp_path / "s.csv")
    assert list(table)[:6] == ["id", "psnr", "ssim_3dgs", "lpips_3dgs", "method", "scene"]
    assert list(table["psnr"]) == psnr(2, 2)
    assert (list(table["iteration"]), list(table["size_mb"])) == ([9000, 30000], [0.0095, 0.0305])
    assert "METHOD/SCENE" in capsys.readouterr().out
    chosen = gsiqa.score(tmp_path / "output", "psnr", iteration=7000, split="train")
    assert list(chosen["psnr"]) == psnr(3, 3)
    with pytest.warns(UserWarning, match="fast/garden: It has no test views at iteration 30000"):
        gsiqa.score(tmp_path / "output", "psnr", iteration=30000)


def test_a_run_without_test_views_is_a_failed_row_with_its_names(tmp_path):
    run(tmp_path / "a/garden", 1)
    run(tmp_path / "b/garden", 2, place="train/ours_30000")
    (tmp_path / "c/garden/point_cloud").mkdir(parents=True)
    for side in ("renders", "gt"):
        (tmp_path / "d/garden/test/ours_30000" / side).mkdir(parents=True)
    with pytest.warns(UserWarning, match="3 of 4"):
        table = gsiqa.score(tmp_path, "psnr").sort_values("method")
    assert list(table["method"] + table["scene"]) == [f"{name}garden" for name in "abcd"]
    assert list(table["psnr"].dropna()) == psnr(1)


def test_plain_folders_of_methods_pair_with_one_folder_of_photographs(tmp_path):
    for (m, method), (s, scene) in itertools.product(enumerate("ab"), enumerate(OWN)):
        save(tmp_path / "gt" / scene / "0.png", np.roll(BASE, s, 1))
        save(tmp_path / "all" / method / scene / "0.png", np.roll(BASE, s, 1) + 1 + m)
    table = gsiqa.score(tmp_path / "all", "psnr", tmp_path / "gt")
    assert list(table.groupby("method")["psnr"].mean()) == psnr(1, 2)
    assert set(table["scene"]) == set(OWN)


def test_only_what_is_new_or_changed_is_scored_again(tmp_path, monkeypatch):
    done, total = [], MetricScorer.total
    monkeypatch.setattr(MetricScorer, "total", lambda s, t: done.append(s.info.name) or total(s, t))

    def scored(*scorers, **options):
        done.clear()
        return list(gsiqa.score(tmp_path, scorers, **options)["psnr"]), done

    run(tmp_path / "a/garden", 1)
    assert scored("psnr") == (psnr(1), ["psnr"])
    run(tmp_path / "b/garden", 2)
    assert scored("psnr") == (psnr(1, 2), ["psnr"])
    assert scored("ssim", "psnr") == (psnr(1, 2), ["ssim", "ssim"])
    save(tmp_path / "a/garden/test/ours_30000/gt/00000.png", BASE + 5)
    assert scored("psnr") == (psnr(4, 2), ["psnr"])
    assert len(scored("psnr", background="white")[1]) == 2
    monkeypatch.setattr(kept, "_code", lambda: "another version")
    assert len(scored("psnr")[1]) == 2
