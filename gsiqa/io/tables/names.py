"""When two names that people typed are one."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d])[ .]+(?=\w)|(?<=\d)[ .]+(?=[^\W\d])")


def simplified(name: str) -> str:
    """For headers. No letter case, spaces or punctuation: 'Size (MB)' and 'size_mb' are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def spelling_key(name: str) -> str:
    """For values, where signs can count: 'Dr. Jöhnson' is 'drjohnson', but 'HAC++' is not 'HAC',
    nor 'room_1_1' 'room11'."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name)).casefold()
    spaced = re.sub(r"[\s_-]+", " ", bare.rstrip(".,;") or bare)
    return _BETWEEN_WORDS.sub("", "".join(filter(str.isprintable, spaced)))
