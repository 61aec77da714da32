"""From tables of scores to conclusions. Each function is the command of its name.

Each takes a DataFrame, a file, a run's folder or a list of those, which are joined by `id`, and
returns the command's table. Nothing is printed: `attrs["notes"]` holds what limits the meaning of
the figures, `attrs["facts"]` what was read, and `attrs["tables"]` the command's other tables.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Unpack

import pandas as pd

from gsiqa.analysis.scores.options import (
    Assignments,
    Names,
    ScoreReading,
    TableOptions,
    listed,
    one_each,
)
from gsiqa.analysis.scores.read import read_scores
from gsiqa.api.outputs import Outputs, Paths, paths
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.frames import TableSource, as_sources
from gsiqa.io.tables.markup import write_table
lazy from gsiqa.analysis.codecs.curves import CodecScores
lazy from gsiqa.analysis.codecs.findings import compare_codecs
lazy from gsiqa.analysis.comparison import compare_scorers, of_one_label
lazy from gsiqa.analysis.correlation import correlate_scorers
lazy from gsiqa.analysis.fusion import held_out, write_fusion
lazy from gsiqa.analysis.fusion.calibrate import METHODS
lazy from gsiqa.analysis.fusion.findings import judge_fusions
lazy from gsiqa.analysis.fusion.save import as_scorer
lazy from gsiqa.analysis.summary import summarize_runs
lazy from gsiqa.report import codecs as codec_report
lazy from gsiqa.report import scorers as scorer_report
lazy from gsiqa.report.published import PAPERS

type Tables = TableSource | Iterable[TableSource]


def correlate(
    tables: Tables,
    scorer: Names = None,
    *,
    by: Names = None,
    paper: Literal["ieval15k", "vbench"] | None = None,
    out: Paths = None,
    report: Paths = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """How well each scorer agrees with the labels.

    Args:
        tables: With `mos` or `dmos`, `scene`, and a column for each scorer.
        scorer: The columns of scores. By default, every column of numbers with no other meaning.
        by: Further columns to give figures for each value of.
        paper: Show this paper's printed figures in the report.
        out: Files for the table: `.csv`, `.md`, `.tex` or `.json`.
        report: A page (`.html`), or a folder for the page, its figures and its tables.
        **options: `lower_is_better` and `higher_is_better` name columns; `column={"scene":
            "Content"}` names a role's header; `only={"method": ["HAC", "CompGS"]}` keeps rows;
            `sheet` chooses a workbook's sheet.

    Returns:
        A row for each scorer and subset, with the columns of a run's `metrics.csv`.

    >>> frame = pd.DataFrame({"scene": "room", "mos": [1, 2, 3, 4], "lpips": [0.5, 0.3, 0.4, 0.1]})
    >>> correlate(frame)[["scorer", "subset", "n", "srcc"]]
      scorer subset  n  srcc
    0  lpips    all  4   0.8
    """
    if paper not in (None, *PAPERS):
        raise unknown("paper", paper, PAPERS)
    reading = replace(ScoreReading.of(options, scorer), by=listed(by))
    outputs = Outputs.of(tables := as_sources(tables), out, report)
    table = read_scores(tables, reading)
    if paper and not outputs.reports:
        table = table.noting("The paper's figures are shown only in a --report.")
    found = correlate_scorers(table, reading.by, chosen=bool(reading.scorers))
    return outputs.deliver(found, lambda: scorer_report.correlation(table, found.table, paper))


def compare(
    tables: Tables,
    scorer: Names = None,
    *,
    statistic: Literal["srcc", "plcc", "krcc", "srcc_within_scene"] = "srcc",
    out: Paths = None,
    report: Paths = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Whether one scorer agrees better with the labels than another, by a test over scenes.

    Args:
        tables: As for `correlate`. A verdict needs five scenes.
        scorer: Two or more columns. By default, all.
        statistic: What is compared.
        out, report, **options: As for `correlate`.

    Returns:
        A row for each pair: `a, b, difference, low, high, verdict`, then the tests' details.

    >>> frame = pd.DataFrame({"scene": sorted("abcdef" * 4), "mos": [1, 2, 3, 4] * 6})
    >>> frame = frame.assign(vmaf=20 * frame["mos"], psnr=[30, 28, 31, 29] * 6)
    >>> compare(frame)["verdict"].tolist()
    ['vmaf is better']
    """
    reading, outputs = (
        ScoreReading.of(options, scorer),
        Outputs.of(tables := as_sources(tables), out, report),
    )
    table = of_one_label(read_scores(tables, reading), chosen=bool(reading.scorers))
    found = compare_scorers(table, statistic)
    return outputs.deliver(found, lambda: scorer_report.comparison(found.table, statistic))


def fuse(
    tables: Tables,
    scorer: Names = None,
    *,
    test: Tables | None = None,
    test_scene: Names = None,
    fold: int | str | None = None,
    save: Paths = None,
    method: Literal["avg_mm", "min_mm", "avg_z", "min_z", "ridge"] = "ridge",
    use: Assignments = None,
    out: Paths = None,
    report: Paths = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Fuse metrics on some scenes, and test the fusions on others.

    Args:
        tables: As for `correlate`.
        scorer: The metrics to fuse. By default DISTS and VMAF, or else every known metric.
        test: Test on this table instead.
        test_scene: Test on these scenes only.
        fold: The fifth of the scenes to test on, 0 by default. "all" holds out each in turn.
        save: A `.json` file that keeps a fusion as a scorer, for `gsiqa.load`.
        method: The fusion to save.
        use: The scorer that computes a column, as in `{"lpips": "lpips_vgg"}`.
        out, report, **options: As for `correlate`.

    Returns:
        The columns of `metrics.csv`, for the five fusions and then the single metrics.

    >>> frame = pd.DataFrame({"scene": sorted("abc" * 3), "mos": range(9), "vmaf": range(9)})
    >>> fuse(frame.assign(dists=1 / (1 + frame["mos"])), fold="all")["scorer"].tolist()
    ['avg_mm', 'min_mm', 'avg_z', 'min_z', 'ridge', 'vmaf', 'dists']
    """
    scenes, saved, uses = listed(test_scene), paths(save), one_each(use, "--use")
    if fold is not None and (test is not None or scenes):
        raise GsiqaError("--fold chooses the test scenes, as do --test and --test-scene. Give one.")
    if method not in METHODS:
        raise unknown("method of fusion", method, METHODS)
    if wrong := [path for path in saved if path.suffix.lower() != ".json"]:
        raise GsiqaError(f"--save {wrong[0]}: a fusion's file name must end in .json.")
    tables, tests = as_sources(tables), [] if test is None else as_sources(test)
    outputs = Outputs.of([*tables, *tests], out, report, saved)
    reading = replace(ScoreReading.of(options), also=listed(scorer))
    table, metrics = held_out.metrics_to_fuse(read_scores(tables, reading), reading.also)
    if tests:
        other = read_scores(tests, replace(reading, also=metrics, only=(), is_second=True))
        tested = held_out.on_other_table(table, other, metrics, scenes)
    else:
        tested = held_out.on_own_scenes(table, metrics, scenes, fold)
    found = judge_fusions(tested)
    if saved:
        fusion, notes = as_scorer(tested.fusions[method], uses)
        facts = {**found.facts, "Saved": f"{method}, as {', '.join(map(str, saved))}"}
        found = replace(found, facts=facts, notes=[*found.notes, *notes])
        for path in saved:
            write_fusion(path, fusion)
    elif uses or method != "ridge":
        found = replace(found, notes=[*found.notes, "--method and --use are for --save alone."])
    return outputs.deliver(found, lambda: scorer_report.fusion(tested, found))


def codecs(
    tables: Tables,
    quality: str | None = None,
    anchor: str | None = None,
    *,
    scorer: Names = None,
    interpolation: Literal["pchip", "akima", "cubic"] = "pchip",
    out: Paths = None,
    report: Paths = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Compare compression methods by size and quality.

    Args:
        tables: With `method`, `scene`, a size such as `size_mb`, and a quality.
        quality: The column that the curves are drawn by. By default, the MOS.
        anchor: The method to give BD-rates against.
        scorer: The columns of the table of quality and size. By default, all.
        interpolation: Between the points of a curve.
        out, report, **options: As for `correlate`.

    Returns:
        `method, scene, bd_rate` and details for each scene and for `all`: the percent more size
        than the anchor at equal quality. Without an anchor, each method's quality and size.

    >>> frame = pd.DataFrame({"method": sorted(["HAC", "ours"] * 4), "scene": "room"})
    >>> frame = frame.assign(size_mb=[2, 4, 8, 16, 1, 2, 4, 8], psnr=[20, 23, 26, 29] * 2)
    >>> codecs(frame, "psnr", anchor="HAC")[["method", "scene", "bd_rate"]].round(6)
      method scene  bd_rate
    0   ours  room    -50.0
    1   ours   all    -50.0
    """
    reading = replace(
        ScoreReading.of(options, scorer), also=listed(quality), needs=("method", "size")
    )
    outputs = Outputs.of(tables := as_sources(tables), out, report)
    scores = CodecScores.of(read_scores(tables, reading), quality, dict(reading.only))
    found = compare_codecs(scores, anchor, interpolation)
    return outputs.deliver(found, lambda: codec_report.sections(scores, found))


def summarize(runs: Paths, *, out: Paths = None, predictions: Paths = None) -> pd.DataFrame:
    """Pool training runs over their folds and seeds.

    Args:
        runs: Run folders, or folders that hold them.
        out: Files for the table.
        predictions: Files for each row's score from the fold that held its scene out.

    Returns:
        A row for each model and subset: the mean and deviation of SRCC, PLCC and KRCC, and the
        SRCC of all out-of-fold predictions. Each further score of a model has rows of its own.
    """
    written = Outputs.of([], predictions, None).tables
    outputs = Outputs.of([], out, None, written)
    found, held_out_rows = summarize_runs(paths(runs))
    for path in written:
        write_table(path, held_out_rows)
    return outputs.deliver(found, list)
