"""Compression methods by size and quality, against an anchor if there is one."""

import pandas as pd

from gsiqa.analysis.codecs import tables as codec_tables
from gsiqa.analysis.codecs.bjontegaard import FEWEST_POINTS
from gsiqa.analysis.codecs.curves import SOME_SCENES, CodecScores
from gsiqa.analysis.findings import Findings
from gsiqa.analysis.methods.layout import leaders, one_by_one
from gsiqa.analysis.methods.scene_means import SceneMeans
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.names import one_named
from gsiqa.io.tables.typeset import number

VIEWS = "training against novel views"


def compare_codecs(codecs: CodecScores, anchor: str | None, interpolation: str) -> Findings:
    if interpolation not in FEWEST_POINTS:
        raise unknown("interpolation", interpolation, FEWEST_POINTS)
    table, means = codecs.table, SceneMeans.of(codecs.table)
    summary = codec_tables.quality_and_size(means)
    facts = {
        "Data": table.describe(),
        "Quality": f"{codecs.quality}, {'higher' if codecs.sign > 0 else 'lower'} is better",
        "Size": table.headers["size"],
    }
    notes, result = [*table.notes, *means.gaps()], summary.flat()
    if anchor is None:
        conclusion = leaders(means, {name: name for name in (codecs.quality, facts["Size"])})
        notes.append(f"--anchor gives BD-rates against one of: {', '.join(codecs.methods)}.")
    else:
        anchor = one_named(anchor, codecs.methods, f"method of {table.name}")
        if len(codecs.methods) == 1:
            raise GsiqaError(f"{table.name} has no method but {anchor} to compare with it.")
        result = codecs.deltas(anchor, interpolation)
        conclusion = _best_rate(result, anchor, codecs.quality)
        facts["BD-rate"] = (
            f"percent more size than {anchor} at equal quality, so below zero is better; "
            f"{interpolation} between Pareto fronts"
        )
    beside = {f"quality and size, {name}": part for name, part in one_by_one(summary).items()}
    if codec_tables.has_both_views(codecs):
        beside[VIEWS] = codec_tables.views(codecs, anchor, interpolation)
    title = f"Compression methods by {codecs.quality}"
    return Findings(title, result, facts, notes, beside, conclusion)


def _best_rate(deltas: pd.DataFrame, anchor: str, quality: str) -> str:
    means = deltas.drop_duplicates("method", keep="last").dropna(subset="bd_rate")
    if means.empty:
        return f"No method's curve is long enough, and near enough to {anchor}'s, for a BD-rate."
    # A mean over some scenes does not compete with those over all.
    partial = means["note"].str.contains(SOME_SCENES)
    best = means.assign(partial=partial).sort_values(["partial", "bd_rate"]).iloc[0]
    rate, evidence = best["bd_rate"], best["note"]
    if pd.notna(best["low"]):
        evidence += f"; 95% interval {number(best['low'], 1)} to {number(best['high'], 1)}%"
    rivals = int((partial == best["partial"]).sum())
    who = best["method"] + f", the best of {rivals} methods," * (rivals > 1)
    change = f"{abs(rate):.1f}% {'less' if rate < 0 else 'more'} size than {anchor}"
    return f"At equal {quality}, {who} needs {change} ({evidence})."
