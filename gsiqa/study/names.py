"""Users' names for scenes, views and raters as the names of files."""

import re
import unicodedata

from gsiqa.runtime.seeds import digest

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_name(name: str) -> str:
    """The name itself where every system allows it. Otherwise a hash keeps it apart from others."""
    name = unicodedata.normalize("NFC", name)
    plain = re.sub(r"[^\w.+-]+", "_", name).strip(".").lstrip("+-")[:48]
    if plain and plain == name and not _WINDOWS_DEVICES.match(name):
        return name
    return f"{plain.replace('.', '_')}_{digest(name)[:6]}"
