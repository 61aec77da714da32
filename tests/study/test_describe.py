import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gsiqa.cli.main import main
from gsiqa.study.content import measure


def test_si_ti_and_colourfulness_have_their_closed_forms():
    edge = np.zeros((10, 10, 3), np.uint8)
    edge[:, 5:] = 100
    found = measure([np.zeros_like(edge), edge, edge])
    # Sobel gives 400 on two of the eight inner columns; half the pixels change by 100.
    assert found == pytest.approx(
        {"si": 400 * (3 / 16) ** 0.5, "ti": 50, "colourfulness": 0}, abs=1e-3
    )
    edge[:, :5], edge[:, 5:] = (200, 0, 0), (0, 200, 0)
    # Red less green is ±200, and yellow less blue is 100 everywhere.
    assert measure([edge])["colourfulness"] == pytest.approx(200 + 0.3 * 100)


def test_scenes_without_references_are_measured_on_their_best_stimulus(tmp_path):
    for name, colour in (("a", "red"), ("b", "grey"), ("c", "grey")):
        Image.new("RGB", (8, 8), colour).save(tmp_path / f"{name}.png")
    lines = "image;scene;DMOS;Size (MB)\na;<script>;1,5;2\nb;<SCRIPT>;4;1\nc;=1+1;2;1\n"
    (tmp_path / "t.csv").write_text(lines)
    main(["describe", str(tmp_path / "t.csv"), "--out", str(tmp_path / "out.csv")])
    table = pd.read_csv(tmp_path / "out.csv").set_index("scene")
    assert table["colourfulness"].to_dict() == pytest.approx(
        {"<script>": 0.3 * np.hypot(255, 127.5), "'=1+1": 0}
    )
    page = (tmp_path / "t_described.html").read_text("utf-8")
    assert "DMOS against size" in page and "<script>" not in page


def test_a_report_in_the_tables_folder_does_not_replace_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (8, 8)).save("a.png")
    (tmp_path / "scenes.csv").write_text("path,scene\na.png,room\n")
    with pytest.raises(SystemExit, match="is being read"):
        main(["describe", "scenes.csv", "--report", "."])
