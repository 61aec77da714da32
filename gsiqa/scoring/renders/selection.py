"""Which of a run's sets of renders are meant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gsiqa.errors import GsiqaError, unknown
from gsiqa.runtime.progress import say
from gsiqa.scoring.renders.sets import RenderSet

_VIEWS_OF = frozendict(test=("novel", ""), train=("train",), all=("novel", "train", ""))


@dataclass(frozen=True)
class Selection:
    iteration: int | str = "last"
    """Or `all`."""
    split: str | None = None
    """By default the test views, if any run has some."""

    def __post_init__(self) -> None:
        if self.split is not None and self.split not in _VIEWS_OF:
            raise unknown("split", self.split, _VIEWS_OF)
        if self.iteration not in ("last", "all") and not str(self.iteration).isdecimal():
            raise GsiqaError(f"--iteration takes last, all or a number, not {self.iteration!r}.")

    def chosen(self, sets: Sequence[RenderSet], root: Path) -> list[RenderSet]:
        """A run that lacks what is asked for becomes a failed row, and never another's stand-in."""
        split = self.split or ("test" if any(each.view == "novel" for each in sets) else "all")
        in_split = [each for each in sets if each.view in _VIEWS_OF[split]]
        last: dict[object, int] = {}
        for each in in_split:
            last[_series(each)] = max(last.get(_series(each), 0), each.iteration or 0)
        kept = [each for each in in_split if self._takes(each.iteration, last[_series(each)])]
        wanted = f"{split} views" if split != "all" else "renders"
        wanted += f" at iteration {self.iteration}" * str(self.iteration).isdecimal()
        if not kept:
            steps = sorted({each.iteration for each in in_split if each.iteration is not None})
            has = f" It has iterations {', '.join(map(str, steps))}." * bool(steps)
            raise GsiqaError(f"{root} has no {wanted}.{has}")
        left_out = [
            *["the training views (--split all)"] * (not self.split and len(in_split) < len(sets)),
            *["earlier iterations (--iteration all)"]
            * (self.iteration == "last" and len(kept) < len(in_split)),
        ]
        if left_out:
            say(f"Left out: {' and '.join(left_out)}.")
        served = {each.run for each in kept}
        lacking = dict.fromkeys(each.run for each in sets if each.run and each.run not in served)
        blank = RenderSet(root, {}, fault=f"It has no {wanted}.")
        return [*kept, *(replace(blank, name=run, run=run) for run in lacking)]

    def refuse_choice(self) -> None:
        """Where there is nothing to choose from."""
        if self.split not in (None, "all") or self.iteration not in ("last", "all"):
            raise GsiqaError(
                "--split and --iteration choose among the folders of a 3DGS tool's runs, and "
                "these paths hold none. Name the folder that you mean."
            )

    def _takes(self, iteration: int | None, last: int) -> bool:
        if iteration is None or self.iteration == "all":
            return True
        return iteration == (last if self.iteration == "last" else int(self.iteration))


def _series(each: RenderSet) -> object:
    return each.run, each.variant, each.view
