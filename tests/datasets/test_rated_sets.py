"""The layouts of GScomp-QA and MUGSQA, with made-up labels and empty videos."""

import pandas as pd
import pytest

from gsiqa.datasets import gscomp, mugsqa
from gsiqa.errors import GsiqaError


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"." * 500)


def test_gscomp_pairs_each_video_with_what_viewers_saw(tmp_path):
    pairs = [
        ("scaffold/ship_scaffold.mp4", "3dgs/ship_3dgs.mp4", 5.1),
        ("3dgs/ship_3dgs.mp4", "gsico_3dgs/ship_gsico_3dgs_hq.mp4", 4.5),
        ("scaffold/ship_scaffold.mp4", "hac_plus/ship_hac_plus_lq.mp4", 2.5),
    ]
    touch(tmp_path / "stimuli", {name for pair in pairs for name in pair[:2]})
    sheet = pd.DataFrame(
        [(f"movies/{a}", 70, f"movies/{b}", 50, dmos, 1) for a, b, dmos in pairs],
        columns=["sequenceA", "MOS-A", "sequenceB", "MOS-B", "DMOS", "DMOS (compensated)"],
    )
    with pd.ExcelWriter(tmp_path / "dmos.xlsx") as book:
        sheet.iloc[:, :4].to_excel(book, sheet_name="participant1", index=False)
        sheet.to_excel(book, sheet_name="dmos", index=False)
    manifest = gscomp.load("video", root=str(tmp_path))
    assert manifest.higher_is_better and manifest.kind == "video"
    assert manifest.rows[["scene", "method", "level", "mos"]].to_numpy().tolist() == [
        ["ship", "gsico_3dgs", "hq", 4.5],
        ["ship", "hac_plus", "lq", 2.5],
    ]
    references = [each.reference.name for each in manifest.stimuli()]
    assert references == ["ship_3dgs.mp4", "ship_scaffold.mp4"]


def test_mugsqa_takes_each_object_as_a_scene(tmp_path):
    names = [
        "12-jar_480res_9views_5distance_lgs_rndpc",
        "pot_720res_36views_1distance_mip-splatting_gtpc",
    ]
    touch(tmp_path / "main", [f"{name}/{name}.{end}" for name in names for end in ("mp4", "ply")])
    touch(tmp_path / "reference", ["12-jar_GT.mp4"])
    labels = pd.DataFrame({"video_name": [f"{name}.mp4" for name in names], "MOS": [0.5, 4]})
    labels.to_excel(tmp_path / "mos_main.xlsx", index=False)
    with pytest.raises(GsiqaError, match="pot: none"):
        mugsqa.load("video", root=str(tmp_path))
    touch(tmp_path / "reference", ["pot_GT.mp4"])
    manifest = mugsqa.load("video", root=str(tmp_path))
    assert manifest.rows[["scene", "method", "mos", "size_mb"]].to_numpy().tolist() == [
        ["12-jar", "lgs", 0.5, 0.0005],
        ["pot", "mip-splatting", 4, 0.0005],
    ]
    assert [each.reference.name for each in manifest.stimuli()] == ["12-jar_GT.mp4", "pot_GT.mp4"]
