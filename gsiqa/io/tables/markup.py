"""A table as Markdown, LaTeX or JSON."""

import json
import math
import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import pandas as pd

from gsiqa.io.files import write_text
from gsiqa.io.tables.endings import table_path
from gsiqa.io.tables.latex import escaped
from gsiqa.io.tables.typeset import Cell, Table
from gsiqa.io.tables.write import write_csv

# One that is too wide is shrunk, where the document has the graphicx package.
_FLOAT = r"""\begin{table*}
\centering\footnotesize
\caption{%s}
\sbox0{%s}
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0
\end{table*}
"""


def write_table(path: Path, table: Table | pd.DataFrame) -> None:
    """As Markdown, LaTeX or JSON if its ending says so, and otherwise as CSV with every digit."""
    table = table if isinstance(table, Table) else Table("", table)
    writers = {".md": as_markdown, ".tex": as_latex, ".json": as_json}
    if writer := writers.get(table_path(path).suffix.lower()):
        write_text(path, writer(table))
    else:
        write_csv(path, table.flat())


def as_markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return f"| {' | '.join(texts)} |\n"

    rules = ["---:" if cell.is_number else "---" for cell in table.headers()[-1]]
    marks = ("{}", "**{}**", "<ins>{}</ins>")
    body = [
        [marks[cell.place].format(_markdown(cell.text)) for cell in row] for row in table.rows()
    ]
    lines = map(line, [[_markdown(str(name)) for name in table.flat()], rules, *body])
    return "".join([*lines, *(f"\n{_markdown(note)}\n" for note in table.footnotes)])


def _markdown(text: str) -> str:
    # An underscore between letters is no emphasis, and is left to keep names readable.
    special = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))


def as_latex(table: Table) -> str:
    """A `tabular` that needs the booktabs package."""

    def shown(cell: Cell) -> str:
        text = ("{}", r"\textbf{{{}}}", r"\underline{{{}}}")[cell.place].format(escaped(cell.text))
        return rf"\multicolumn{{{cell.span}}}{{c}}{{{text}}}" if cell.span > 1 else text

    head, body = (
        [" & ".join(map(shown, row)) + r" \\" for row in rows]
        for rows in (table.headers(), table.rows())
    )
    aligned = "".join("r" if cell.is_number else "l" for cell in table.headers()[-1])
    if len(head) > 1:
        groups = table.headers()[0]
        ends = zip(groups, accumulate(cell.span for cell in groups), strict=True)
        head[0] += "".join(rf" \cmidrule(lr){{{n - c.span + 1}-{n}}}" for c, n in ends if c.text)
    lines = [r"\toprule", *head, r"\midrule", *body, r"\bottomrule"]
    # Without a width, a long note cannot stretch the last column.
    note = rf"\multicolumn{{{len(aligned)}}}{{l}}{{\rlap{{\footnotesize %s}}}} \\"
    lines += [note % escaped(each) for each in table.footnotes]
    return "\n".join([rf"\begin{{tabular}}{{{aligned}}}", *lines, r"\end{tabular}", ""])


def as_json(table: Table) -> str:
    """A list of rows, with every digit, and null for what is undefined."""
    frame = table.flat().replace([math.inf, -math.inf], math.nan)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return json.dumps(rows, indent=1, ensure_ascii=False, default=str) + "\n"


def under_titles(tables: Sequence[Table], suffix: str) -> str:
    """As sections of Markdown, or as floats of LaTeX, which can hold back only so many."""
    if suffix.lower() == ".md":
        return "\n".join(f"### {_markdown(each.title)}\n\n{as_markdown(each)}" for each in tables)
    return "\n".join(
        _FLOAT % (escaped(f"{each.title}. {each.caption}"), as_latex(each).strip())
        + "\\clearpage\n" * (number % 16 == 0)
        for number, each in enumerate(tables, 1)
    )
