"""Metrics that go by one name and give other numbers, such as lpips_3dgs and lpips_vgg."""

import re
from collections import defaultdict
from dataclasses import replace

from gsiqa.analysis.scores.headers import scorer_key
from gsiqa.analysis.scores.table import ScoreTable
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.typeset import abridged

AS_THE_FIELD_DOES = frozendict(ssim="ssim_3dgs", lpips="lpips_3dgs")
"""What a paper on splats means by each, unless it says otherwise."""
_VARIANT = re.compile(r"(psnr|ssim|lpips|dists)(3dgs|vgg|alex|alexnet|squeeze|rgb|gsplat|256)?")


def family_of(name: str) -> str | None:
    found = _VARIANT.fullmatch(scorer_key(name))
    return found[1] if found else None


def with_bare_names_settled(table: ScoreTable) -> ScoreTable:
    """Methods that have only a bare LPIPS join those that have lpips_3dgs."""
    for name in table.scores:
        usual = AS_THE_FIELD_DOES.get(scorer_key(name), "")
        # In lower case, ssim is gsiqa's own, which is taken on luma.
        if name != "ssim" and usual in table.scores:
            bare, scores = _methods_with(table, name), table.scores
            if bare.isdisjoint(_methods_with(table, usual)):
                table = replace(
                    table, scores=scores.assign(**{usual: scores[usual].fillna(scores[name])})
                )
                table = table.keeping([each for each in scores if each != name]).noting(
                    f"The {name} of {abridged(sorted(bare))} is taken for {usual}."
                )
    return table


def require_one_variant(table: ScoreTable) -> None:
    """Some variant of each metric must be there for all methods that have any."""
    families = defaultdict[str, dict[str, set[str]]](dict)
    for name in table.scores:
        if (family := family_of(name)) and (methods := _methods_with(table, name)):
            families[family][name] = methods
    for family, variants in families.items():
        if set().union(*variants.values()) not in variants.values():
            each = "; ".join(f"{n} for {abridged(sorted(m))}" for n, m in variants.items())
            raise GsiqaError(
                f"{' and '.join(variants)} give other numbers for the same pictures, and cannot "
                f"share a column. There is {each}. Score all methods with one {family.upper()}, "
                "or name the columns with --scorer, which keeps each apart."
            )


def _methods_with(table: ScoreTable, name: str) -> set[str]:
    return set(table.rows["method"][table.scores[name].notna()].unique())
