"""How much a packed file may unpack to. It is checked before anything is unpacked."""

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_RATIO = 200
"""Real models pack by less than a tenth of this."""
HARMLESS_BYTES = 64 * 10**6


def check_unpacked(unpacked: int, packed: int) -> None:
    limit = max(HARMLESS_BYTES, packed, min(MAX_UNPACKED_BYTES, MAX_RATIO * packed))
    if unpacked > limit:
        raise ValueError(
            f"its {packed:,} bytes would unpack to {unpacked:,}, past the limit of {limit:,}"
        )
