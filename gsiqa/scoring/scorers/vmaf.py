"""VMAF through FFmpeg's libvmaf filter, on the frames as the files store them."""

import gc
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from av.filter import Graph, filters_available

from gsiqa.errors import GsiqaError
from gsiqa.media.filters import new_graph, source_for
from gsiqa.runtime.hardware import cores
from gsiqa.scoring.scorers.base import ScorerInfo, Scores
from gsiqa.scoring.scorers.frames import FrameBatch, FrameScorer
from gsiqa.scoring.scorers.settings import Settings

SMALLEST_SIDE = 32
"""libvmaf reads outside its buffers on very small frames."""


class VmafRun:
    """One render against its reference. VMAF follows motion, so it must see every frame."""

    def __init__(self) -> None:
        self._graph: Graph | None = None
        self._count = 0

    def add(self, render: av.VideoFrame, reference: av.VideoFrame) -> None:
        if self._graph is None:
            self._folder = TemporaryDirectory(prefix="gsiqa-vmaf-")
            self._log = Path(self._folder.name, "scores.json")
            self._graph = _graph(render, reference, self._log)
        for place, frame in enumerate((render, reference)):
            # Paired by number. FFmpeg pairs by time, which goes wrong where the rates differ.
            frame.pts = self._count
            self._graph.push(frame, at=place)
        self._count += 1
        self._drain()

    def mean(self) -> float:
        assert self._graph is not None
        self._graph.push(None)
        self._drain()
        self._graph = None
        # The log is written when the graph is freed, and the graph is part of a cycle.
        for generation in range(3):
            if not self._log.exists():
                gc.collect(generation)
        with self._folder:
            return json.loads(self._log.read_text())["pooled_metrics"]["vmaf"]["mean"]

    def _drain(self) -> None:
        with suppress(av.BlockingIOError, av.EOFError):
            while self._graph:
                self._graph.vpull()


def _graph(render: av.VideoFrame, reference: av.VideoFrame, log: Path) -> Graph:
    graph = new_graph()
    threads = str(cores() if cores() > 1 else 0)
    vmaf = graph.add("libvmaf", log_path=str(log), log_fmt="json", n_threads=threads)
    for place, frame in enumerate((render, reference)):
        source_for(graph, frame).link_to(vmaf, 0, place)
    vmaf.link_to(graph.add("buffersink"))
    graph.configure()
    return graph


class VmafScorer(FrameScorer):
    lasting = True

    def __init__(self, info: ScorerInfo, settings: Settings) -> None:
        if "libvmaf" not in filters_available:
            raise GsiqaError("vmaf needs a PyAV with libvmaf, as its wheels on PyPI have.")
        self.info, self.identity = info, info.name
        self.opener, self.device = settings.opener(), settings.device

    def tally(self) -> VmafRun:
        return VmafRun()

    def add(
        self, tallies: Sequence[VmafRun], renders: FrameBatch, reference: FrameBatch | None
    ) -> None:
        assert reference is not None
        (width, height) = renders.frames[0].size
        if min(width, height) < SMALLEST_SIDE:
            raise GsiqaError(f"vmaf: {width}×{height} is below its {SMALLEST_SIDE} pixels a side.")
        try:
            for tally, frame in zip(tallies, renders.frames, strict=True):
                tally.add(frame.stored, reference.frames[0].stored)
        except av.FFmpegError as error:
            raise GsiqaError(f"vmaf: FFmpeg failed ({error.strerror}).") from error

    def total(self, tally: VmafRun) -> Scores:
        return {"score": tally.mean()}
