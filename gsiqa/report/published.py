"""The figures that the papers print, to show beside ours on their data sets."""

import csv
import re
from dataclasses import dataclass
from importlib.resources import files

from gsiqa.io.tables.names import simplified

FIGURES = ("srcc", "plcc", "krcc")
type Triple = tuple[float, ...]
"""SRCC, PLCC and KRCC."""


@dataclass(frozen=True)
class PrintedRow:
    scorer: str
    """Our name for it. Language models have none, and get a short one here."""
    title: str
    family: str
    triples: dict[str, Triple]
    also: str
    """A regular expression for its other names, such as `mllm:Qwen/Qwen2.5-VL-7B-Instruct`."""


@dataclass(frozen=True)
class PrintedTable:
    source: str
    subsets: tuple[str, ...]
    rows: dict[str, PrintedRow]
    """In the paper's order."""
    caveat: str
    row_notes: dict[str, str]

    def row(self, scorer: str) -> PrintedRow | None:
        """`maniqa_2`, the second checkpoint of a model, has that model's row."""
        name = scorer.casefold()
        by_name = {simplified(key): row for key, row in self.rows.items()}
        found = by_name.get(simplified(re.sub(r"_\d\d?$", "", name)))
        others = (row for row in self.rows.values() if row.also and re.fullmatch(row.also, name))
        return found or next(others, None)

    def triple(self, scorer: str, subset: str) -> Triple | None:
        row = self.row(scorer)
        return row.triples.get(subset) if row else None


def _rows(name: str, subsets: tuple[str, ...]) -> dict[str, PrintedRow]:
    lines = files("gsiqa.report").joinpath("printed", name).read_text().splitlines()
    rows = {}
    for row in csv.DictReader(lines):
        triples = {s: tuple(float(row[f"{s}_{figure}"]) for figure in FIGURES) for s in subsets}
        scorer = row["scorer"]
        rows[scorer] = PrintedRow(scorer, row["title"], row["family"], triples, row["also"])
    return rows


PAPERS = frozendict(ieval15k="3DGS-IEval-15K", vbench="3DGS-VBench")
_IMAGE_SUBSETS = ("all", "geometry", "color", "mix")
_SAME_TRIPLE = "mPLUG-Owl3 and CogAgent have the same three geometry figures in print."
PRINTED = {
    "3DGS-IEval-15K": PrintedTable(
        source="Table 4 of the 3DGS-IEval-15K paper",
        subsets=_IMAGE_SUBSETS,
        rows=_rows("ieval15k_table_4.csv", _IMAGE_SUBSETS),
        caveat="The paper's split most likely shares scenes between training and test. "
        "split=paper is the comparable run; split=scene is harder.",
        row_notes={"mplug_owl3_7b": _SAME_TRIPLE, "cogagent_18b": _SAME_TRIPLE},
    ),
    "3DGS-VBench": PrintedTable(
        source="Table VIII of the 3DGS-VBench paper",
        subsets=("all",),
        rows=_rows("vbench_table_viii.csv", ("all",)),
        caveat="The paper does not state its split.",
        row_notes={
            "lpips_vgg": "The paper does not name its LPIPS backbone.",
            "clipiqa": "CLIP-IQA's PLCC and KRCC may be swapped in print.",
            "simplevqa": "SimpleVQA's PLCC and KRCC appear swapped in print.",
            "qalign": "Q-Align's PLCC and KRCC appear swapped in print.",
        },
    ),
}
