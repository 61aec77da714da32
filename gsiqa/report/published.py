"""The figures that the papers print, to show beside ours on their data sets."""

from dataclasses import dataclass, field

Triple = tuple[float, float, float]
"""SRCC, PLCC and KRCC."""


@dataclass(frozen=True)
class PrintedTable:
    source: str
    subsets: tuple[str, ...]
    rows: dict[str, tuple[Triple, ...]]
    caveat: str
    row_notes: dict[str, str] = field(default_factory=dict)

    def triple(self, scorer: str, subset: str) -> Triple | None:
        if scorer not in self.rows or subset not in self.subsets:
            return None
        return self.rows[scorer][self.subsets.index(subset)]


PRINTED = {
    "3DGS-IEval-15K": PrintedTable(
        source="Table 4 of the 3DGS-IEval-15K paper",
        subsets=("all", "geometry", "color", "mix"),
        rows={
            "maniqa": (
                (0.9356, 0.9338, 0.7786),
                (0.8443, 0.8727, 0.6623),
                (0.8999, 0.9160, 0.7338),
                (0.9277, 0.9323, 0.7717),
            ),
            "hyperiqa": (
                (0.9407, 0.9391, 0.8121),
                (0.8785, 0.8981, 0.7171),
                (0.9086, 0.9199, 0.7626),
                (0.9382, 0.9385, 0.8120),
            ),
        },
        caveat="The paper's split most likely shares scenes between training and test. "
        "split=paper is the comparable run; split=scene is harder.",
    ),
    "3DGS-VBench": PrintedTable(
        source="Table VIII of the 3DGS-VBench paper",
        subsets=("all",),
        rows={
            "dover": ((0.9409, 0.9308, 0.7901),),
            "fastvqa": ((0.9314, 0.9255, 0.7753),),
            "simplevqa": ((0.9350, 0.7813, 0.9314),),
            "vsfa": ((0.9392, 0.9345, 0.7908),),
        },
        caveat="The paper does not state its split.",
        row_notes={"simplevqa": "SimpleVQA's PLCC and KRCC appear swapped in print."},
    ),
}
