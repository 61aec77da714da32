"""The smallest file of a splat that passes a gate, checked on views that the search never saw."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gsiqa.errors import GsiqaError, listing
from gsiqa.io.files import atomic_write
from gsiqa.runtime.progress import progress
from gsiqa.scoring.gate import FILE_FACTS, Gate
from gsiqa.scoring.scorers.base import Scorer
from gsiqa.scoring.scorers.job import column_names
from gsiqa.scoring.view_scores import splat_row
from gsiqa.splat.against_reference import UnrelatedModels
from gsiqa.splat.compact import compact_spz
from gsiqa.splat.comparison import ReferenceViews
from gsiqa.splat.files import write_ply
from gsiqa.splat.refit import VIEWS_A_STEP, Refitter
from gsiqa.splat.shrinking import Candidate, Levels, smallest, with_fallbacks
from gsiqa.splat.silhouette import ViewPair

FIT_VIEWS_OF_AN_OBJECT, FIT_VIEWS = 40, 80
TRIAL_VIEWS = 8
USUAL_PASSES = 16
"""Through the views, for the progress bar."""

type Row = dict[str, float]


class NothingPasses(GsiqaError):
    """No file meets the bounds, and none was written. The command would end with status 3."""


@dataclass(frozen=True)
class Shrinker:
    views: ReferenceViews
    """Those that `gsiqa score` takes. They serve only to check the finished file."""
    scorers: Sequence[Scorer]
    gate: Gate
    spz_version: int = 4

    def write(self, out: Path) -> Row:
        """The file's scores and facts. `out` is not touched unless it passes."""
        trials = self.views.others(TRIAL_VIEWS, seed=2)
        self.gate.check([*self._scores(trials.pairs(trials.gaussians), 1), *FILE_FACTS])
        quality = Gate(
            *(
                {name: bound for name, bound in side.items() if name not in FILE_FACTS}
                for side in (self.gate.minimum, self.gate.maximum)
            )
        )
        count = FIT_VIEWS_OF_AN_OBJECT if self.views.is_object else FIT_VIEWS
        with (
            progress(None, "Shrinking", USUAL_PASSES * count // VIEWS_A_STEP) as bar,
            tempfile.TemporaryDirectory() as folder,
        ):

            def step() -> None:
                bar.total = max(bar.total, bar.n + count // VIEWS_A_STEP)
                bar.update()

            def passes(candidate: Candidate) -> bool:
                passed = not quality.breaches(self._scores(trials.pairs(candidate.as_read())))
                if passed:
                    bar.set_postfix_str(f"{len(candidate.model.gaussians):,} Gaussians pass", False)
                return passed

            model, trial = self.views.gaussians, Path(folder, out.name)
            refitter = Refitter(model, self.views.others(count, seed=1).widened(), step)
            try:
                levels = Levels(model, refitter, rounds=out.suffix.lower() == ".spz")
                for candidate in with_fallbacks(levels, smallest(levels, passes)):
                    if not quality.breaches(row := self._checked(candidate, trial)):
                        break
            except ValueError as error:
                raise GsiqaError(f"Cannot write {out}: {error}.") from error
            if breaches := self.gate.breaches(row):
                which = "smallest that looks good enough"
                which = "best that can be written" if quality.breaches(row) else which
                title = (
                    f"No {out.suffix[1:].upper()} passes, so {out} is not written. In the {which}"
                )
                raise NothingPasses(listing(title, breaches))
            with atomic_write(out) as file:
                file.write(trial.read_bytes())
        return row

    def _checked(self, candidate: Candidate, path: Path) -> Row:
        """Written, and read back as any other file is."""
        if candidate.error is None:
            write_ply(path, candidate.model.gaussians)
        else:
            path.write_bytes(compact_spz(candidate.model, candidate.error, self.spz_version, 19))
        try:
            model = self.views.read(path)
        except UnrelatedModels:
            return {}
        facts = {"size_mb": path.stat().st_size / 1e6, "gaussians": len(model)}
        return self._scores(self.views.pairs(model)) | facts | {"degree": model.degree}

    def _scores(self, pairs: Iterable[ViewPair], most: int | None = None) -> Row:
        names = column_names(self.scorers, FILE_FACTS)
        return splat_row(self.scorers, names, islice(pairs, most))
