"""Any report: a title, facts and notes over tables, plots and pictures, with nothing to fetch.

Document(title, facts, notes, [Table("Scenes", frame), Plot("Sizes", figure)]).write(path)
"""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from PIL import Image

from gsiqa.io.files import atomic_write, write_text
from gsiqa.io.tables.typeset import Table, write_table
from gsiqa.report.style import as_pdf, as_svg

THUMBNAIL = (480, 360)


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure
    caption: str = ""

    @cached_property
    def svg(self) -> bytes:
        return as_svg(self.figure)

    @property
    def url(self) -> str:
        return _data_url("svg+xml", self.svg)


@dataclass(frozen=True)
class Picture:
    url: str
    headline: str
    name: str

    @classmethod
    def of(cls, pixels: np.ndarray, headline: str, name: str) -> Picture:
        image, buffer = Image.fromarray(pixels), io.BytesIO()
        image.thumbnail(THUMBNAIL)
        image.save(buffer, "JPEG", quality=88)
        return cls(_data_url("jpeg", buffer.getvalue()), headline, name)


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[Picture]
    caption: str = ""


type Section = Table | Plot | Gallery


@dataclass(frozen=True)
class Document:
    title: str
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()

    def html(self) -> str:
        environment = Environment(
            loader=PackageLoader("gsiqa.report", "."), autoescape=True, undefined=StrictUndefined
        )
        environment.filters["kind"] = lambda section: type(section).__name__
        return environment.get_template("report.html.jinja").render(vars(self))

    def write(self, path: Path) -> Path:
        """Write the page, and give its path. Unless `path` ends in `.html` it is a folder, which
        also gets each plot as PDF and SVG, and each table as CSV, Markdown and LaTeX."""
        if path.suffix.lower() not in (".html", ".htm"):
            for section in self.sections:
                stem = re.sub(r"[\W_]+", "_", section.title.casefold()).strip("_")[:80]
                _export(section, path / stem)
            path = path / "report.html"
        write_text(path, self.html())
        return path


def _export(section: Section, stem: Path) -> None:
    if isinstance(section, Table):
        for suffix in (".csv", ".md", ".tex"):
            write_table(stem.with_suffix(suffix), section)
    elif isinstance(section, Plot):
        for suffix, content in ((".svg", section.svg), (".pdf", as_pdf(section.figure))):
            with atomic_write(stem.with_suffix(suffix)) as file:
                file.write(content)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
