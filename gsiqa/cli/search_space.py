"""Hydra's sweep syntax as Optuna distributions."""

from collections.abc import Mapping, Sequence

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from gsiqa.errors import GsiqaError

NOT_SEARCHED = (
    "model",
    "recipe",
    "data",
    "split",
    "seed",
    "data.labels",
    "data.root",
    "data.subset",
)
"""Trials that differ in these have no comparable validation rows, or only differ by luck."""


def search_space(
    defaults: Mapping[str, str], arguments: Sequence[str]
) -> tuple[dict[str, BaseDistribution], list[str]]:
    """What is searched, and the overrides that every trial gets. The command line wins."""
    parser = OverridesParser.create()
    space: dict[str, BaseDistribution] = {}
    fixed = []
    for override in parser.parse_overrides(
        [*(f"{k}={v}" for k, v in defaults.items()), *arguments]
    ):
        key = override.get_key_element()
        if not override.is_sweep_override():
            space.pop(key, None)
            fixed.append(str(override.input_line))
        elif key in NOT_SEARCHED or key.startswith("split."):
            raise GsiqaError(
                f"sweep=optuna cannot search over {key}. Run one study for each value, or a grid "
                "without sweep=optuna."
            )
        else:
            space[key] = _distribution(override)
    if not space:
        raise GsiqaError(
            "sweep=optuna has nothing to search. Add a range, as in "
            "'optim.lr=tag(log,interval(1e-5,1e-3))' or data.batch_size=8,16."
        )
    return space, fixed


def _distribution(override: Override) -> BaseDistribution:
    sweep = override.value()
    if isinstance(sweep, IntervalSweep):
        assert sweep.start is not None and sweep.end is not None
        return FloatDistribution(sweep.start, sweep.end, log="log" in sweep.tags)
    return CategoricalDistribution(list(override.sweep_string_iterator()))
