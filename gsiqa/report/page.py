"""`report.html`: one page with nothing to fetch."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from PIL import Image

from gsiqa.evaluation import Results
from gsiqa.media.opener import Opener
from gsiqa.report.figures import as_svg
from gsiqa.report.published import PRINTED
from gsiqa.score_map import ScoreMap

WORST_MISSES = 8
THUMBNAIL = (480, 360)


@dataclass(frozen=True)
class Miss:
    id: str
    label: float
    score: float
    picture: str


def render_page(
    results: Results,
    facts: Mapping[str, str],
    notes: list[str],
    figures: Mapping[str, Figure],
    opener: Opener,
) -> str:
    environment = Environment(
        loader=PackageLoader("gsiqa.report", "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["figure"] = _figure
    printed = PRINTED.get(results.manifest.name)
    if printed and printed.rows.keys().isdisjoint(results.scorers):
        printed = None
    return environment.get_template("report.html.jinja").render(
        title=f"{', '.join(results.scorers)} on {results.manifest.name}",
        facts=facts,
        notes=notes,
        scorers=results.scorers,
        metrics=results.metrics.to_dict("records"),
        label_name=results.manifest.label_name,
        printed=printed,
        figures={title: _data_url("svg+xml", as_svg(figure)) for title, figure in figures.items()},
        misses={name: _worst_misses(results, name, opener) for name in results.scorers},
    )


def _worst_misses(results: Results, scorer: str, opener: Opener) -> list[Miss]:
    """The largest errors once scale and offset are set aside, as a correlation sets them aside."""
    rows = results.predictions
    turned, labels = results.turned(scorer), rows["mos"].to_numpy()
    errors = abs(ScoreMap.fitted(turned, labels).targets(labels) - turned)
    paths = results.manifest.rows["path"]
    return [
        Miss(rows["id"][i], labels[i], rows[scorer][i], _thumbnail(Path(paths[i]), opener))
        for i in (-errors).argsort(kind="stable")[:WORST_MISSES]
    ]


def _thumbnail(path: Path, opener: Opener) -> str:
    media = opener.open(path)
    (frame,) = media.frames([len(media) // 2])
    image, buffer = Image.fromarray(frame), io.BytesIO()
    image.thumbnail(THUMBNAIL)
    image.save(buffer, "JPEG", quality=88)
    return _data_url("jpeg", buffer.getvalue())


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _figure(value: Any, digits: int = 4) -> str:
    return "–" if pd.isna(value) else f"{value:.{digits}f}".replace("-", "−")
