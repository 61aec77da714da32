"""The sections of the reports of `gsiqa correlate`, `compare` and `fuse`."""

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from gsiqa.analysis.findings import Findings
from gsiqa.analysis.fusion.calibrate import METHODS
from gsiqa.analysis.fusion.findings import RIDGE_PAIRS
from gsiqa.analysis.fusion.held_out import FusionTest
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.analysis.stats import paired
from gsiqa.analysis.stats.jackknife import MIN_SCENES
from gsiqa.analysis.stats.standings import standings
from gsiqa.io.tables.typeset import Table
from gsiqa.report import layouts, scorer_plots
from gsiqa.report.document import Plot, Section
from gsiqa.report.published import PAPERS, PRINTED
from gsiqa.report.style import COLOURS, GREY, STYLE, short

MOST_PAIRS_DRAWN = 45


def correlation(table: ScoreTable, metrics: pd.DataFrame, paper: str | None) -> list[Section]:
    printed = PRINTED[PAPERS[paper]] if paper else None
    column = metrics["subset"].str.extract(r"^([^=]+)=", expand=False)
    return [
        layouts.overview("Correlations", metrics[column.isna()], printed),
        scorer_plots.ranking(metrics),
        *(layouts.breakdown(str(name), part) for name, part in metrics.groupby(column, sort=False)),
        *map(scorer_plots.scatters, table.by_label()),
        *(layouts.not_run(printed, table.scorers) if printed else []),
        layouts.details("Every figure", metrics),
    ]


def comparison(pairs: pd.DataFrame, statistic: str) -> list[Section]:
    name = statistic.upper().replace("_WITHIN_SCENE", " within scenes")
    sections: list[Section] = []
    if len(pairs) > 1 and pairs["p"].count():
        caption = "How many of the others each scorer is shown to beat, and to lose to."
        sections += [
            scorer_plots.significance(pairs, name),
            Table("Standings", standings(pairs, name), caption),
        ]
    if len(pairs) <= MOST_PAIRS_DRAWN and pairs["difference"].count():
        sections.append(_differences(pairs, name))
    return [*sections, _paired_tests("Verdicts", pairs), _p1401(pairs)]


def fusion(test: FusionTest, found: Findings) -> list[Section]:
    metrics, pairs = found.table, found.side_tables[RIDGE_PAIRS]
    overall = metrics[metrics["subset"] == "all"]
    columns = {("", "Scorer"): overall["scorer"]}
    for figure, group in (("plcc", "Pearson"), ("srcc", "Spearman")):
        ends = {"": "test rows", "_mean": "mean of draws", "_low": "2.5%", "_high": "97.5%"}
        columns |= {(group, name): overall[figure + end] for end, name in ends.items()}
    ranked = {name: True for name in columns if name[1] in ("test rows", "mean of draws")}
    terms = [
        {"fusion": name, **term.model_dump(), "offset": test.fusions[name].offset}
        for name in METHODS
        for term in test.fusions[name].terms
    ]
    formula = (
        "A term is weight × (metric − origin) / unit. A fusion is its offset plus the sum of its "
        "terms, or their minimum for min_mm and min_z. Test values are not clipped."
    )
    best = f"By SRCC. {pairs['b'].iloc[-1]} is the best single metric on the test rows. "
    return [
        _bars(overall),
        Table("Correlations", pd.DataFrame(columns), layouts.MARKS, 3, ranked),
        _paired_tests("Ridge against the others", pairs, best),
        scorer_plots.scatters(test.tested),
        Table("Calibration", pd.DataFrame(terms), formula),
        layouts.details("Every figure", metrics),
    ]


def _paired_tests(title: str, pairs: pd.DataFrame, lead: str = "") -> Table:
    names = {"a": "A", "b": "B", "value_a": "Of A", "value_b": "Of B", "difference": "A − B"}
    names |= {"low": "2.5%", "high": "97.5%", "verdict": "Verdict", "p": "p"}
    names |= {"p_corrected": "p, corrected", "n": "Rows", "scenes": "Scenes"}
    caption = (
        f"{lead}The verdict follows the corrected p; the interval is for one pair alone. "
        "That no difference is shown does not mean that there is none."
    )
    return Table(title, pairs[list(names)].rename(columns=names), caption)


def _p1401(pairs: pd.DataFrame) -> Table:
    groups = {"plcc_fitted": "PLCC, fitted", "rmse": "RMSE"}
    groups |= {"rmse_star": "RMSE*", "outlier_ratio": "Outlier ratio"}
    columns = {("", "A"): pairs["a"], ("", "B"): pairs["b"]}
    for name, group in groups.items():
        sources = {"A": f"{name}_a", "B": f"{name}_b", "p": f"p1401_{name}_p"}
        columns |= {(group, h): pairs[source] for h, source in sources.items() if source in pairs}
    caption = (
        "Two-sided and uncorrected, after the logistic map; RMSE has four degrees of freedom "
        "fewer than rows. These tests take rows as independent."
    )
    return Table("ITU-T P.1401", pd.DataFrame(columns), caption)


@rc_context(STYLE)
def _differences(pairs: pd.DataFrame, statistic: str) -> Plot:
    figure = Figure(figsize=(7, 0.8 + 0.22 * len(pairs)), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(pairs))
    colours = np.where(pairs["p_corrected"] < paired.LEVEL, COLOURS[0], GREY).tolist()
    axes.axvline(0, color="black", lw=0.8)
    axes.hlines(places, pairs["low"], pairs["high"], colours)
    axes.scatter(pairs["difference"], places, 18, colours, zorder=3)
    axes.set_yticks(places, list(pairs["a"].map(short) + " − " + pairs["b"].map(short)))
    axes.set(xlabel=f"difference in {statistic}", ylim=(len(pairs) - 0.3, -0.7))
    return Plot("Differences", figure, "With 95% intervals. Blue ones hold after correction.")


@rc_context(STYLE)
def _bars(rows: pd.DataFrame) -> Plot:
    """The fusion paper's Figure 3."""
    figure = Figure(figsize=(max(7, 0.45 * len(rows)), 3.4), layout="constrained")
    axes, places, drawn = figure.subplots(), np.arange(len(rows)), rows["srcc_mean"].notna().any()
    for side, (name, label) in enumerate((("plcc", "Pearson"), ("srcc", "Spearman"))):
        at, heights = places + 0.38 * (side - 0.5), rows[f"{name}_mean" if drawn else name]
        axes.bar(at, heights, 0.38, color=COLOURS[4 if side == 0 else 1], label=label)
        axes.vlines(at, rows[f"{name}_low"], rows[f"{name}_high"], "black", lw=1)
    axes.axvline(len(METHODS) - 0.5, color=GREY, linestyle=":")
    axes.set_xticks(places, list(map(short, rows["scorer"])), rotation=30, ha="right")
    axes.set(ylabel="correlation with the labels", xlim=(-0.6, len(rows) - 0.4))
    axes.set_ylim(top=1.02)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    caption = "One test scene gives no interval."
    if drawn:
        caption = "Means and 95% intervals over 1,000 draws of the test scenes."
        if (scenes := rows["scenes"].max()) < MIN_SCENES:
            caption += f" {scenes} scenes are too few to trust the intervals."
    return Plot("Fusions and single metrics", figure, caption)
