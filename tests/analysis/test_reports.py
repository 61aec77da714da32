import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gsiqa.analysis.evaluation import Scored, evaluate
from gsiqa.io.tables.markup import as_latex, as_markdown
from gsiqa.io.tables.typeset import Table
from gsiqa.manifest import Manifest
from gsiqa.media.opener import Opener
from gsiqa.report import layouts, study_plots
from gsiqa.report.page import render_page
from gsiqa.report.published import PRINTED

AWKWARD = "<script>$x_1$ & 5%|"


@pytest.mark.parametrize(
    ("command", "plot"),
    [
        (["correlate"], "ranking"),
        (["compare"], "which_differences_hold"),
        (["fuse"], "fusions_and_single_metrics"),
        (["codecs", "--anchor", "light"], "rate_and_quality"),
    ],
)
def test_each_report_stands_alone_and_keeps_text_as_text(
    study, save, gsiqa, tmp_path, command, plot
):
    rows = study[study["scene"] < ("scene 1" if "codecs" in command else "scene 5")]
    rows = (
        rows.drop(columns="subset")
        .rename(columns={"psnr": AWKWARD})
        .replace({"hac": AWKWARD, "compgs": "=1+1"})
    )
    gsiqa(command[0], save(rows), *command[1:], "--report", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;$x_1$" in page and "<script" not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert AWKWARD in "".join(ElementTree.parse(tmp_path / f"out/{plot}.svg").getroot().itertext())
    assert (tmp_path / f"out/{plot}.pdf").read_bytes().startswith(b"%PDF")
    for suffix, raw in (
        (".csv", "(^|,)="),
        (".md", r"(?<!\\)<(?!/?ins>)"),
        (".tex", r"<|(?<!\\)[%_]"),
    ):
        texts = [path.read_text() for path in (tmp_path / "out").glob(f"*{suffix}")]
        assert texts and not re.search(raw, "\n".join(texts), re.MULTILINE)


def test_markdown_and_latex():
    frame = pd.DataFrame({("", "name"): ["ms_ssim", "[a|b]", "_c"], ("all", "x"): [0.5, -1, None]})
    frame["", "y"] = [1, 2, 3]
    table = Table("", frame, digits=1, ranked={("all", "x"): True})
    assert as_markdown(table).splitlines() == [
        "| name | all x | y |",
        "| --- | ---: | ---: |",
        "| ms_ssim | **0.5** | 1 |",
        r"| \[a\|b\] | −1.0 | 2 |",
        r"| \_c | – | 3 |",
    ]
    assert as_latex(table).splitlines()[5:8] == [
        r"ms\_ssim & \textbf{0.5} & 1 \\",
        r"{[}a\textbar{}b{]} & $-$1.0 & 2 \\",
        r"\_c & -- & 3 \\",
    ]


def results_of(study, name, path, rising=True):
    rows = study.assign(path=str(path), label_source="")
    columns = dict.fromkeys(("maniqa", "mine", "psnr", "dover"), study["vmaf"])
    scored = [Scored(k, [{"score": v} for v in values], True) for k, values in columns.items()]
    failing = [{"score": np.nan, "error": "too small"}, *({"score": v} for v in study["dists"][1:])]
    manifest = Manifest(name, "image", rows, Path("labels.csv"), rising)
    return evaluate(manifest, [*scored, Scored("dists", failing, False)])


def test_a_failed_row_is_kept_and_counted_and_the_papers_table_is_shown(study, image_study):
    results = results_of(study, "3DGS-IEval-15K", next(image_study.parent.rglob("*.png")))
    assert results.predictions["dists_error"][0] == "too small"
    row = results.metrics.set_index(["scorer", "subset"]).loc["dists", "all"]
    assert (row["n"], row["missing"]) == (239, 1)
    assert row["srcc"] == pytest.approx(stats.spearmanr(-study["dists"][1:], study["mos"][1:])[0])
    page = render_page(results, {}, list(results.notes), {}, Opener())
    assert "dists failed on 1 of 240 rows" in page and "Worst misses of dists" in page
    assert page.index("printed: PSNR") < page.index("0.8198") < page.index("printed: MANIQA")

    table = layouts.overview("", results.metrics, PRINTED["3DGS-VBench"]).frame
    assert table["", "Scorer"].tolist() == ["psnr", "dists", "dover", "maniqa", "mine"]
    assert table["", "Reference"].tolist()[:3] == ["yes", "yes", "no"]
    assert table["printed"].iloc[2].tolist() == [0.9409, 0.9308, 0.7901]


def test_correlating_a_runs_predictions_gives_its_metrics_even_for_dmos(study, save, gsiqa):
    results = results_of(study.assign(mos=-study["mos"]), "", "", rising=False)
    found = gsiqa(
        "correlate",
        save(results.predictions, "predictions.csv").parent,
        "--scorer",
        "dists",
        "psnr",
    )
    both = found.merge(results.metrics, on=["scorer", "subset"])
    assert len(both) == 6 and "method=hac" in set(found["subset"])
    for name in ("srcc", "krcc_low"):
        assert both[f"{name}_x"].tolist() == pytest.approx(both[f"{name}_y"])


def test_the_printed_tables_are_whole_and_know_other_names():
    images, videos = PRINTED.values()
    assert (len(images.rows), len(videos.rows)) == (30, 15)
    assert images.triple("hyperiqa_2", "mix") == (0.9382, 0.9385, 0.8120)
    assert images.triple("mllm:Qwen/Qwen2.5-VL-7B-Instruct", "all") == (0.7275, 0.6985, 0.5806)
    assert images.row("mllm:Qwen/Qwen2.5-VL-3B-Instruct") is images.row("dists_256") is None


@pytest.mark.parametrize(
    ("labels", "given", "ends"),
    [
        ([6.1, 7.5, 8], None, (0, 10)),
        ([2.2, 3, 5.2], None, (1, 5.2)),
        ([40, 45, 60], None, (0, 100)),
        ([2.2, 3, 4], (0, 10), (0, 10)),
        ([-3, 0, 1], None, (-3, 1)),
    ],
)
def test_labels_are_drawn_on_their_whole_scale(labels, given, ends):
    rows = pd.DataFrame({"mos": labels})
    plot = study_plots.histogram(rows, "MOS", study_plots.scale_of(rows["mos"], given))
    assert plot.figure.axes[0].get_xlim() == ends
