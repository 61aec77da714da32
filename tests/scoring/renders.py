"""Renders whose PSNR is known in closed form."""

import numpy as np
import pytest

from gsiqa.cli.main import main
from tests.scoring.pictures import save, scene

BASE = scene()[:40, :48] // 2


def pair(number):
    """A render that is `number` levels brighter than a reference of its own."""
    reference = np.roll(BASE, number, 0)
    return reference + number, reference


def psnr(*numbers):
    return pytest.approx([20 * np.log10(255 / number) for number in numbers], abs=1e-4)


def write_pairs(renders, references, names):
    for name, number in names.items():
        for folder, pixels in zip((renders, references), pair(number), strict=True):
            save(folder / name, pixels)


def score(*arguments):
    main(["score", *map(str, arguments)])
