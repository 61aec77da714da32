"""When two names that people typed are one. Spelling is forgiven only while it merges nothing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import combinations

lazy import pandas as pd

from gsiqa.errors import GsiqaError, unknown

# Of Latin and Greek letters, and of ё. Other marks make another letter or a vowel.
_ACCENTS = re.compile("(?<=[a-zα-ω\u0435])[\u0300-\u036f]+")
_BETWEEN_WORDS = re.compile(r"(?<=[^\d +*.])[ .]+(?=\w)|(?<=\d)[ .]+(?=[^\W\d])")
_PUNCTUATION = re.compile(r"[^\w+]|_")


def words(text: str) -> list[str]:
    """In lower case, in any script. A plus belongs to its word: 'HAC++' is not 'HAC'."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if unicodedata.category(found[0]).startswith("M") else " "

    return _PUNCTUATION.sub(kept, unicodedata.normalize("NFC", text.casefold())).split()


def simplified(name: str) -> str:
    """For headers. No letter case, spaces or punctuation: 'Size (MB)' and 'size_mb' are one."""
    return "".join(words(name))


def typing_key(name: str) -> str:
    """Only letter case and the kind of gap are set aside: 'Li Na' is 'li_na', but not 'Lina'."""
    folded = unicodedata.normalize("NFKD", name).casefold()
    spaced = re.sub(r"[\s_\u2010-\u2015-]+", " ", folded.rstrip(".,;") or folded)
    return "".join(filter(str.isprintable, spaced))


def spelling_key(name: str) -> str:
    """Accents and the gaps between words go too: 'Dr. Jöhnson' is 'drjohnson'. Signs and numbers
    count: 'HAC++' is not 'HAC', nor 'room_1_1' 'room11'."""
    return _BETWEEN_WORDS.sub("", _ACCENTS.sub("", typing_key(name)))


def unify_spellings(
    names: pd.Series,
    covers: pd.Series | None = None,
    what: str = "name",
    keys: Iterable[Callable[[str], str]] = (typing_key, spelling_key),
) -> pd.Series:
    """One spelling for each thing that `names` name.

    `covers` says what each row is about, such as the stimulus of a rater's vote (missing for
    nothing). Two spellings that cover the same thing are two things, and stay as typed. A third
    that could be either is refused. The closest spellings are settled first, and the commonest
    is kept.
    """
    names = _renamed(names, lambda name: " ".join(unicodedata.normalize("NFC", name).split()))
    for key in keys:
        alike = defaultdict(list)
        # Scenes have no `covers`, and how often each is spelt must not move one in a split.
        counts = {} if covers is None else names.value_counts().to_dict()
        for name in sorted(names.unique(), key=lambda n: (counts.get(n, 0), n), reverse=True):
            alike[key(name)].append(name)
        groups = [group for group in alike.values() if len(group) > 1]
        covered = defaultdict[str, set](set)
        if covers is not None and groups:
            rows = names.isin([n for group in groups for n in group]) & covers.notna().to_numpy()
            for name, thing in zip(names[rows], covers[rows.to_numpy()], strict=True):
                covered[name].add(thing)
        merged = {n: group[0] for group in groups if _are_one(group, covered, what) for n in group}
        names = names.map(merged).fillna(names).astype(str) if merged else names
    return names


def all_named(name: str, names: Iterable[str]) -> list[str]:
    """The name as typed, or else those that differ least from it in case and punctuation."""
    names = list(names)
    keys: tuple[Callable[[str], str], ...] = (str, typing_key, spelling_key, simplified)
    keys = keys if any(map(str.isalpha, name)) else keys[:1]  # 1.0 is not 10
    found = (
        [each for each in names if key(each) == wanted] for key in keys if (wanted := key(name))
    )
    return next(filter(None, found), [])


def one_named(name: str, names: Iterable[str], what: str) -> str:
    names = list(names)
    if not (found := all_named(name, names)):
        raise unknown(what, name, names)
    if len(found) > 1:
        raise GsiqaError(f"{name!r} could be {' or '.join(map(repr, found))}. Type it exactly.")
    return found[0]


def _renamed(names: pd.Series, rename: Callable[[str], str]) -> pd.Series:
    return names.map({name: rename(name) for name in names.unique()}).astype(str)


def _are_one(group: list[str], covered: dict[str, set], what: str) -> bool:
    two = {(a, b): not covered[a].isdisjoint(covered[b]) for a, b in combinations(group, 2)}
    if len(set(two.values())) > 1:
        (a, b), (c, d) = max(two, key=two.__getitem__), min(two, key=two.__getitem__)
        raise GsiqaError(
            f"{a!r} and {b!r} are two {what}s, so it is unclear whether {c!r} and {d!r} are one. "
            f"Spell each {what} in one way."
        )
    return not any(two.values())
