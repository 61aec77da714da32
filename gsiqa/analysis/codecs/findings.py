"""Compression methods by size and quality, against an anchor if there is one."""

from gsiqa.analysis.codecs import tables as codec_tables
from gsiqa.analysis.codecs.bjontegaard import FEWEST_POINTS
from gsiqa.analysis.codecs.curves import CodecScores
from gsiqa.analysis.findings import Findings
from gsiqa.errors import GsiqaError, unknown
from gsiqa.io.tables.names import one_named

VIEWS = "training against novel views"


def compare_codecs(codecs: CodecScores, anchor: str | None, interpolation: str) -> Findings:
    if interpolation not in FEWEST_POINTS:
        raise unknown("interpolation", interpolation, FEWEST_POINTS)
    table, summary = codecs.table, codec_tables.quality_and_size(codecs)
    facts = {
        "Data": table.describe(),
        "Quality": f"{codecs.quality}, {'higher' if codecs.sign > 0 else 'lower'} is better",
        "Size": table.headers["size"],
    }
    notes, result = list(table.notes), summary.flat()
    if anchor is None:
        notes.append(f"--anchor gives BD-rates against one of: {', '.join(codecs.methods)}.")
    else:
        anchor = one_named(anchor, codecs.methods, f"method of {table.name}")
        if len(codecs.methods) == 1:
            raise GsiqaError(f"{table.name} has no method but {anchor} to compare with it.")
        result = codecs.deltas(anchor, interpolation)
        facts["BD-rate"] = (
            f"percent more size than {anchor} at equal quality, so below zero is better; "
            f"{interpolation} between Pareto fronts"
        )
    beside = {f"quality and size, {t.columns[0]}": t for t in codec_tables.by_data_set(summary)}
    if codec_tables.has_both_views(codecs):
        beside[VIEWS] = codec_tables.views(codecs, anchor, interpolation)
    return Findings(f"Compression methods by {codecs.quality}", result, facts, notes, beside)
