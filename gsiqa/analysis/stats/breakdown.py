"""The agreement of each scorer on all rows, and on each part of them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product

import pandas as pd
from natsort import natsorted

from gsiqa.analysis.stats.agreement import agreement
from gsiqa.datasets.splits import belongs_to, subsets_present
from gsiqa.runtime.hardware import in_threads


def metrics_table(
    rows: pd.DataFrame,
    turned: pd.DataFrame,
    flags: Mapping[str, Sequence[str]] | None = None,
    by: Sequence[str] = (),
    plain_intervals: bool = False,
) -> pd.DataFrame:
    """`metrics.csv`, for scores that rise with `rows["mos"]`.

    After the subsets comes each value of the columns in `by`, named as in `method=HAC`.
    """
    parts = {subset: belongs_to(rows, subset).to_numpy() for subset in subsets_present(rows)}
    for column in by:
        values = natsorted(set(rows[column].unique()) - {""})
        parts |= {f"{column}={value}": (rows[column] == value).to_numpy() for value in values}
    labels, scenes = rows["mos"].to_numpy(float), pd.factorize(rows["scene"], sort=True)[0]
    columns = {scorer: turned[scorer].to_numpy(float) for scorer in turned}

    def record(scorer: str, part: str) -> dict[str, object]:
        keep = parts[part]
        found = agreement(columns[scorer][keep], labels[keep], scenes[keep], plain_intervals)
        found.note = "; ".join(filter(None, [*(flags or {}).get(scorer, ()), found.note]))
        return {"scorer": scorer, "subset": part, **asdict(found)}

    return pd.DataFrame(in_threads(lambda pair: record(*pair), product(columns, parts)))
