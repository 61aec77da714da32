import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from gsiqa.splat import coded
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat
from tests.splats import cloud


def covariances(splat):
    axes = Rotation.from_quat(splat.rotations, scalar_first=True).as_matrix()
    return (axes * splat.scales[:, None] ** 2) @ axes.transpose(0, 2, 1)


def through_a_file(folder, original, setting):
    coded.write(folder / "a.gsvq", Codec(original).encode(setting))
    return read_splat(folder / "a.gsvq"), (folder / "a.gsvq").stat().st_size


def test_whole_codebooks_lose_only_the_stated_steps(tmp_path):
    original = cloud(300, 0)
    decoded, _ = through_a_file(tmp_path, original, Setting(0, 4096, 4096))
    distances, order = KDTree(decoded.means).query(original.means)
    decoded, sizes = decoded.take(order), original.scales.max(axis=1)
    assert distances.max() <= 3**0.5 / 32 * np.median(sizes)
    errors = np.abs(covariances(decoded) - covariances(original)).max(axis=(1, 2))
    assert (errors / sizes**2).max() < np.expm1(1 / 16) + 0.005
    assert decoded.opacities == pytest.approx(original.opacities, abs=0.5 / 63)
    assert decoded.harmonics == pytest.approx(original.harmonics, abs=1e-3)


def test_each_parameter_does_its_part_and_shrinks_the_file(tmp_path):
    original = cloud(2000, 0, coefficients=4)
    _, full = through_a_file(tmp_path, original, Setting(0, 64, 64))
    pruned, size = through_a_file(tmp_path, original, Setting(0.75, 64, 64))
    assert len(pruned) == 500 and size < full / 2
    shaped, size = through_a_file(tmp_path, original, Setting(0, 3, 64))
    assert len(np.unique(shaped.rotations, axis=0)) == 3 and size < full
    coloured, size = through_a_file(tmp_path, original, Setting(0, 64, 1))
    assert size < full
    assert np.abs(coloured.harmonics - original.harmonics.mean(axis=0)).max() < 1e-3
