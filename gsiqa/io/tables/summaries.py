"""Rows and columns that sum up the others, and are no rater, stimulus or scene."""

import re
from collections.abc import Iterable

from gsiqa.io.tables.names import simplified

_STATISTIC = (
    r"(grand|sub)?total|sum|overall|average|avg|mean|median|d?mos|meanopinionscore|zscore"
    r"|std|st(an)?d(ard)?(dev(iation)?|err(or)?)|stdev[ps]?|variance|minimum|maximum|count"
    r"|(95)?confidenceinterval|ci9\d|9\dci"
    r"|mittelwert|durchschnitt|summe|gesamt|standardabweichung|stabw|moyenne|écarttype|promedio"
    r"|média|среднее|итого|平均[值値分]?|均值|标准差|標準偏差|[合总][计計]|평균|표준편차"
)
_SUMMARY = re.compile(
    rf"({_STATISTIC})({_STATISTIC}|sd|var|ci|z|raw|of|over|all|(score|rating|vote|value|rater|scene)s?)*"
)
_SHORT_FORMS = frozenset({"sd", "se", "sem", "ci", "var", "n", "z"})


def names_a_summary(name: str) -> bool:
    """'Average', 'Std. dev.', 'MOS' and their like, which nothing else is called."""
    return bool(_SUMMARY.fullmatch(simplified(name)))


def summaries_among(names: Iterable[str]) -> set[str]:
    """Those, and what is a summary only by its company: 'SD' may be initials unless it stands
    beside 'Mean', and 'Max' is a person unless there is 'Min' too."""
    simple = {name: simplified(name) for name in set(names)}
    found = {name for name, key in simple.items() if _SUMMARY.fullmatch(key)}
    doubtful = set(_SHORT_FORMS) if found else set()
    if {"min", "max"} <= set(simple.values()):
        doubtful |= {"min", "max"}
    return found | {name for name, key in simple.items() if key in doubtful}
