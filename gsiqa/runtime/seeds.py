"""Random streams named by what they are for, so that no draw depends on an earlier one."""

import hashlib

import numpy as np


def digest(*parts: object) -> str:
    """A hash of the parts' text that is the same in every process and on every machine."""
    # A file's name need not be valid Unicode.
    text = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return hashlib.blake2b(text, digest_size=16).hexdigest()


def seed_for(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


def generator_for(*parts: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(*parts))
