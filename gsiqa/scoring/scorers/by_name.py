"""What users type, to scorers."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from gsiqa.analysis.fusion import read_fusion
from gsiqa.catalogue import METRICS, ROUTES
from gsiqa.errors import GsiqaError, unknown
from gsiqa.models import checkpoint
from gsiqa.scoring.metrics import build_metric
from gsiqa.scoring.metrics.pyiqa import Pyiqa
from gsiqa.scoring.scorers.base import Scorer, ScorerInfo
from gsiqa.scoring.scorers.endpoint import EndpointScorer, EndpointWordScorer
from gsiqa.scoring.scorers.fused import FusedScorer
from gsiqa.scoring.scorers.learned import LearnedScorer
from gsiqa.scoring.scorers.metric import MetricScorer
from gsiqa.scoring.scorers.mllm import MllmScorer
from gsiqa.scoring.scorers.settings import Settings
from gsiqa.scoring.scorers.vmaf import VmafScorer

type Source = str | os.PathLike[str] | Scorer


def load_scorers(sources: Sequence[Source], settings: Settings) -> list[Scorer]:
    """Each once, in order. A fusion shares its members with the other scorers."""
    sources = list(dict.fromkeys(_spelt(s) if isinstance(s, str) else s for s in sources))
    loaded = {source: _load(source, settings) for source in sources if not _is_fusion(source)}
    named = {scorer.info.name: scorer for scorer in loaded.values()}

    def member(name: str, file: Path) -> Scorer:
        # A file may ask for built-in metrics only. Anything else the user must name.
        if (name := _spelt(name)) not in named and name in METRICS:
            named[name] = _load(name, settings)
        if name not in named:
            raise GsiqaError(
                f"{file} fuses {name!r}, which is no built-in metric. Give the scorer of that "
                "name beside it, or rename the column as in `gsiqa list` and fuse again."
            )
        return named[name]

    for source in filter(_is_fusion, sources):
        fusion = read_fusion(file := _path(source))
        loaded[source] = FusedScorer(fusion, [member(name, file) for name in fusion.metrics])
    return [loaded[source] for source in sources]


def _load(source: Source, settings: Settings) -> Scorer:
    if isinstance(source, Scorer):
        return source
    if isinstance(source, str) and (entry := METRICS.get(source)):
        info = ScorerInfo(
            source, needs_reference=entry.needs_reference, higher_is_better=entry.higher_is_better
        )
        if source == "vmaf":
            return VmafScorer(info, settings)
        how = settings.store(), settings.device, settings.precision or "auto"
        return MetricScorer(info, build_metric(source, *how), settings)
    route, _, model = str(source).partition(":")
    if route in ROUTES and model:
        return _through(route, model, settings)
    if (path := _path(source)).exists() or path.suffix or len(path.parts) > 1:
        return _learned(path, settings)
    raise unknown("scorer", source, [*METRICS, *(f"{route}:NAME" for route in ROUTES)])


def _through(route: str, model: str, settings: Settings) -> Scorer:
    if route == "pyiqa":
        metric = Pyiqa(model, settings.device)
        info = ScorerInfo(
            f"pyiqa:{model}",
            needs_reference=metric.needs_reference,
            higher_is_better=metric.higher_is_better,
        )
        return MetricScorer(info, metric, settings)
    kinds: dict[str, Callable[[str, Settings], Scorer]] = {
        "mllm": MllmScorer,
        "endpoint": EndpointScorer,
        "endpoint_word": EndpointWordScorer,
    }
    return kinds[route](model, settings)


def _learned(path: Path, settings: Settings) -> Scorer:
    stored = checkpoint.read(path)
    opener = settings.opener_for(stored.card.preparation)
    return LearnedScorer(stored, settings.device, settings.precision, opener, settings.workers)


def _spelt(name: str) -> str:
    """`MS-SSIM` is `ms_ssim`."""
    plain = name.strip().lower().replace("-", "_")
    return plain if plain in METRICS else name


def _is_fusion(source: Source) -> bool:
    return not isinstance(source, Scorer) and Path(source).suffix.lower() == ".json"


def _path(source: Source) -> Path:
    assert not isinstance(source, Scorer)
    return Path(source).expanduser()
