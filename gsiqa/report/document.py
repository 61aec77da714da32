"""Any report: a title, facts and notes over tables, plots and pictures, with nothing to fetch.

Document(title, facts, notes, [Table("Scenes", frame), Plot("Sizes", figure)]).write(path)
"""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from PIL import Image

from gsiqa.io.files import atomic_write, write_text
from gsiqa.io.run_files import protect
from gsiqa.io.tables.markup import write_table
from gsiqa.io.tables.names import words
from gsiqa.io.tables.typeset import Table
from gsiqa.report.style import as_pdf, as_svg

THUMBNAIL = (480, 360)


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure
    caption: str = ""
    offers_pdf: bool = False
    """Whether the page itself holds the PDF, for a figure that is meant for a paper."""

    @cached_property
    def pdf(self) -> bytes:
        return as_pdf(self.figure)

    @property
    def pdf_url(self) -> str:
        return data_url("application/pdf", self.pdf)

    @cached_property
    def svg(self) -> bytes:
        return as_svg(self.figure)

    @property
    def url(self) -> str:
        return data_url("image/svg+xml", self.svg)


@dataclass(frozen=True)
class Thumbnail:
    url: str
    headline: str
    name: str

    @classmethod
    def of(cls, pixels: np.ndarray, headline: str, name: str) -> Thumbnail:
        image, buffer = Image.fromarray(pixels), io.BytesIO()
        image.thumbnail(THUMBNAIL)
        image.save(buffer, "JPEG", quality=88)
        return cls(data_url("image/jpeg", buffer.getvalue()), headline, name)


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[Thumbnail]
    caption: str = ""


class OwnLayout(Protocol):
    """A section that a template beside `report.html.jinja` draws, with `section` in scope."""

    @property
    def title(self) -> str: ...
    @property
    def caption(self) -> str: ...
    @property
    def template(self) -> str: ...


type Section = Table | Plot | Gallery | OwnLayout


@dataclass(frozen=True)
class Document:
    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()
    conclusion: str = ""
    """One sentence that says what was found."""

    def html(self) -> str:
        environment = Environment(
            loader=PackageLoader("gsiqa.report", "."), autoescape=True, undefined=StrictUndefined
        )
        environment.filters["kind"] = lambda section: type(section).__name__
        return environment.get_template("report.html.jinja").render(vars(self))

    @staticmethod
    def page_of(path: Path) -> Path:
        return path if path.suffix.lower() in (".html", ".htm") else path / "report.html"

    def write(self, path: Path, taken: Sequence[Path] = ()) -> Path:
        """Write the page, and give its path. Unless `path` ends in `.html` it is a folder, which
        also gets each plot as PDF and SVG, and each table as CSV, Markdown and LaTeX.

        Nothing is written if any of these would replace a file in `taken`, or one of a run's.
        """
        page, exports = self.page_of(path), dict[Path, Section]()
        for section in self.sections if page != path else ():
            stem = "_".join(words(section.title))[:80]
            suffixes = {Table: (".csv", ".md", ".tex"), Plot: (".svg", ".pdf")}.get(
                type(section), ()
            )
            exports |= {path / f"{stem}{suffix}": section for suffix in suffixes}
        protect(taken, [page, *exports])
        for file, section in exports.items():
            if isinstance(section, Table):
                write_table(file, section)
            elif isinstance(section, Plot):
                with atomic_write(file) as stream:
                    stream.write(section.svg if file.suffix == ".svg" else section.pdf)
        write_text(page, self.html())
        return page


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
