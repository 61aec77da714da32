"""The headers of sizes, and their units."""

from gsiqa.io.tables.names import simplified, words

_BYTES = frozendict(
    mb=1e6, kb=1e3, bytes=1, byte=1, gb=1e9, mib=2**20, kib=2**10, gib=2**30, bits=1 / 8
)
_BITS_A_SECOND = frozendict(kbps=1e3, mbps=1e6, kbits=1e3, mbits=1e6, bps=1)
SIZE_HEADERS = (
    *(f"{noun}{unit}" for unit in ("mb", "", *_BYTES) for noun in ("size", "model_size")),
    *(f"{noun}{unit}" for noun in ("file_size", "storage") for unit in ("mb", "", *_BYTES)),
    *(f"bitrate{unit}" for unit in ("", *_BITS_A_SECOND)),
    *("kbps", "mbps", "bpp"),
)


def size_factor(header: str, wanted: str) -> float | None:
    """What turns one column's sizes into the other's unit; None unless both headers tell."""
    if simplified(header) == simplified(wanted):
        return 1
    (kind, unit), (wanted_kind, wanted_unit) = _unit(header), _unit(wanted)
    return unit / wanted_unit if kind and kind == wanted_kind else None


def _unit(header: str) -> tuple[str, float]:
    name = simplified(header)
    for kind, units in (("bitrate", _BITS_A_SECOND), ("size", _BYTES)):
        for unit, value in units.items():
            # 'thumb' is no size in MB.
            if name.endswith(unit) and (words(header)[-1] == unit or name in _SIMPLE_HEADERS):
                return kind, value
    return "", 1


_SIMPLE_HEADERS = frozenset(map(simplified, SIZE_HEADERS))
