"""Quality models for 3D Gaussian Splatting."""

# Lazy, so that a function without a network never pays for torch.
lazy from gsiqa.api.analysis import codecs, compare, correlate, fuse, summarize
lazy from gsiqa.api.runs import Run, evaluate, train
lazy from gsiqa.api.scoring import as_loss, load, score
lazy from gsiqa.api.shrink import shrink
lazy from gsiqa.api.study import mos
lazy from gsiqa.api.table import table
lazy from gsiqa.errors import GsiqaError
lazy from gsiqa.models.output import Output
lazy from gsiqa.registry import register
lazy from gsiqa.scoring.scorers.base import Scorer
lazy from gsiqa.scoring.shrink import NothingPasses

__all__ = [
    "GsiqaError",
    "NothingPasses",
    "Output",
    "Run",
    "Scorer",
    "as_loss",
    "codecs",
    "compare",
    "correlate",
    "evaluate",
    "fuse",
    "load",
    "mos",
    "register",
    "score",
    "shrink",
    "summarize",
    "table",
    "train",
]
