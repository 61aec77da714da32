"""`gsiqa codecs`."""

from typing import Any

from gsiqa.analysis import codec_tables
from gsiqa.analysis.codecs import Benchmark
from gsiqa.analysis.scores.table import one_named
from gsiqa.cli.commands.verdict import Options, size_of
from gsiqa.errors import GsiqaError
lazy from gsiqa.report import codecs


def run(quality: str | None, anchor: str | None, interpolation: str, **shared: Any) -> None:
    options = Options(**shared)
    table = options.read(also=[quality] if quality else [], needs=("method", "size"))
    benchmark = Benchmark.of(table, quality)
    table, summary = benchmark.table, codec_tables.quality_and_size(benchmark)
    facts = {
        "Data": size_of(table),
        "Quality": f"{benchmark.quality}, {'higher' if benchmark.sign > 0 else 'lower'} is better",
        "Size": table.headers["size"],
    }
    notes, shown, deltas, views = list(table.notes), codec_tables.by_data_set(summary), None, None
    if anchor is None:
        notes.append(f"--anchor gives BD-rates against one of: {', '.join(benchmark.methods)}.")
    else:
        anchor = one_named(anchor, benchmark.methods, f"method of {table.name}")
        if len(benchmark.methods) == 1:
            raise GsiqaError(f"{table.name} has no method but {anchor} to compare with it.")
        deltas = benchmark.deltas(anchor, interpolation)
        facts["BD-rate"] = (
            f"percent more size than {anchor} at equal quality, so below zero is better; "
            f"{interpolation} between Pareto fronts"
        )
        shown.append(deltas.drop(columns=["points", "anchor_points"]))
    if codec_tables.has_both_views(benchmark):
        shown.append(views := codec_tables.views(benchmark, anchor, interpolation))

    def sections() -> list:

        return codecs.sections(benchmark, summary, deltas, views)

    options.publish(
        f"Compression methods by {benchmark.quality}",
        facts,
        notes,
        shown,
        summary.flat() if deltas is None else deltas,
        sections,
    )
