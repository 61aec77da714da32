"""Search for the smallest file of a model that is still good enough.

One number, the level, says how much is given up. Each whole level prunes a share of the Gaussians
and refits the rest, and the rounding grows coarser with the importance of what is pruned.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gsiqa.splat.compact import compact_spz
from gsiqa.splat.formats import spz
from gsiqa.splat.gaussians import COEFFICIENTS, Gaussians
from gsiqa.splat.refit import Refitter, Weighed

KEPT = 0.72
"""From one level to the next."""
FINEST = -3
"""Up to level 0 nothing is pruned, and at this one only the format itself rounds."""
RESOLUTION = 0.125
"""In levels, which is 4% of the Gaussians."""
ROUNDING = 1 / 600
"""The error of rounding one value, against that of leaving out the least of the Gaussians."""


@dataclass(frozen=True)
class Candidate:
    level: float
    model: Weighed
    error: float | None
    """Of rounding one value. None for a PLY, which is not rounded."""

    def as_read(self) -> Gaussians:
        if self.error is None:
            return self.model.gaussians
        decoded = spz.decode(compact_spz(self.model, self.error))
        return replace(decoded, antialiasing=self.model.gaussians.antialiasing)

    def rough_bytes(self) -> int:
        if self.error is None:
            return len(self.model.gaussians) * (44 + 12 * COEFFICIENTS[self.degree])
        return len(compact_spz(self.model, self.error, effort=6))

    @property
    def degree(self) -> int:
        return self.model.gaussians.degree

    def with_degree(self, degree: int) -> Candidate:
        gaussians = self.model.gaussians.with_degree(degree)
        return replace(self, model=replace(self.model, gaussians=gaussians))


class Levels:
    """Whole levels are made one from the other, and kept."""

    def __init__(self, model: Gaussians, refitter: Refitter, rounds: bool) -> None:
        self._refitter, self._rounds, self.degree = refitter, rounds, model.degree
        self._whole = [refitter.refitted(model)]
        self.first, self.last = FINEST if rounds else 0, math.log(len(model), 1 / KEPT)

    def at(self, level: float, degree: int) -> Candidate:
        while len(self._whole) <= level:
            self._whole.append(self._refitted(self._whole[-1].pruned(1 - KEPT), self.degree))
        below = max(math.floor(level), 0)
        model = self._whole[below].pruned(1 - KEPT ** max(level - below, 0))
        if level > below or degree < self.degree:
            model = self._refitted(model, degree)
        error = ROUNDING * model.least_importance * 4 ** min(level, 0) * (level > FINEST)
        return Candidate(level, model, error if self._rounds else None)

    def _refitted(self, model: Weighed, degree: int) -> Weighed:
        return self._refitter.refitted(model.gaussians.with_degree(degree), model.curvatures)


def smallest(levels: Levels, passes: Callable[[Candidate], bool]) -> Candidate:
    """The finest of all, if nothing passes. Quality is taken to fall as the level rises."""
    best, failed = levels.at(levels.first, levels.degree), 2.0
    while failed < levels.last and passes(candidate := levels.at(failed, levels.degree)):
        best, failed = candidate, failed + max(2, failed // 4 * 2)
    best, failed = _bisected(levels, best, min(failed, math.ceil(levels.last)), passes)
    for degree in reversed(range(levels.degree)):
        # Fewer harmonics leave room for more Gaussians. They pay only if that many pass.
        saving = best.rough_bytes() / best.with_degree(degree).rough_bytes()
        level = best.level - math.log(saving, 1 / KEPT) // RESOLUTION * RESOLUTION
        candidate = levels.at(max(level, levels.first), degree)
        if not passes(candidate):
            break
        candidate, failed = _bisected(levels, candidate, failed, passes)
        best = min(candidate, best, key=Candidate.rough_bytes)
    return best


def with_fallbacks(levels: Levels, best: Candidate) -> Iterator[Candidate]:
    """Ever larger ones after the best, up to the finest of all."""
    yield best
    level, step = best.level, RESOLUTION
    while (level := level - step) > levels.first:
        # The first steps keep its degree. If they do not help, harmonics are what is missed.
        yield levels.at(level, best.degree if step <= 2 * RESOLUTION else levels.degree)
        step *= 2
    if best.level > levels.first or best.degree < levels.degree:
        yield levels.at(levels.first, levels.degree)


def _bisected(
    levels: Levels, best: Candidate, failed: float, passes: Callable[[Candidate], bool]
) -> tuple[Candidate, float]:
    while failed - best.level > (RESOLUTION if failed > 0 else 0.5):
        level = 0 if best.level < 0 < failed else (best.level + failed) / 2
        if passes(candidate := levels.at(level, best.degree)):
            best = candidate
        else:
            failed = level
    return best, failed
