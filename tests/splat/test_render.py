from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import sph_harm_y

from gsiqa.splat.camera import Camera
from gsiqa.splat.quantise import quantise, significance, survivors
from gsiqa.splat.render import render
from tests.splats import cloud


def real_harmonics(direction):
    """From SciPy's complex ones, whose Condon-Shortley sign 3DGS keeps."""
    polar, azimuth = np.arccos(direction[2]), np.arctan2(direction[1], direction[0])
    values = []
    for degree in range(5):
        for order in range(-degree, degree + 1):
            value = sph_harm_y(degree, abs(order), polar, azimuth) * (2**0.5 if order else 1)
            values.append(value.imag if order < 0 else value.real)
    return np.array(values)


def by_the_equations(gaussians, camera, background):
    """Every Gaussian at every pixel, with whole matrices and no tiles."""
    pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), -1) + 0.5
    image, clear = np.zeros((camera.height, camera.width, 3)), np.ones(pixels.shape[:2])
    local = (gaussians.means - camera.position) @ camera.rotation
    for i in np.argsort(local[:, 2]):
        x, y, z = local[i]
        axes = Rotation.from_quat(gaussians.rotations[i], scalar_first=True).as_matrix()
        jacobian = camera.fx / z * np.array([[1, 0, -x / z], [0, 1, -y / z]])
        spread = jacobian @ camera.rotation.T @ axes * gaussians.scales[i]
        conic = np.linalg.inv(spread @ spread.T + (gaussians.antialiasing or 0.3) * np.eye(2))
        kept = np.linalg.det(spread @ spread.T @ conic) ** 0.5 if gaussians.antialiasing else 1
        d = pixels - camera.fx * local[i, :2] / z - (camera.width / 2, camera.height / 2)
        alpha = gaussians.opacities[i] * np.exp(-0.5 * np.einsum("hwi,ij,hwj->hw", d, conic, d))
        alpha = np.where(kept * alpha < 1 / 255, 0, (kept * alpha).clip(max=0.99))
        ray = gaussians.means[i] - camera.position
        basis = real_harmonics(ray / np.linalg.norm(ray))[: gaussians.harmonics.shape[1]]
        image += (clear * alpha)[..., None] * (0.5 + basis @ gaussians.harmonics[i]).clip(min=0)
        clear *= 1 - alpha
    return image + clear[..., None] * background


@pytest.mark.parametrize(("seed", "coefficients"), [(0, 16), (1, 9), (2, 1), (3, 25)])
def test_matches_the_splatting_equations(seed, coefficients):
    gaussians = cloud(150, seed, coefficients)
    camera = Camera.looking_at((3, 1, 2), (0, 0, 0), 83, 70, fov_degrees=45)
    expected = by_the_equations(gaussians, camera, (0.2, 0.4, 1))
    assert np.abs(render(gaussians, camera, (0.2, 0.4, 1)) - expected).max() < 5e-4


@pytest.mark.parametrize("variance", [0.3, 0.1])
def test_antialiasing_dims_a_gaussian_by_as_much_as_it_is_spread(variance):
    gaussians = replace(cloud(150, 0, 1), antialiasing=variance)
    camera = Camera.looking_at((9, 3, 6), (0, 0, 0), 40, 30, fov_degrees=25)
    expected = by_the_equations(gaussians, camera, (0, 0, 0))
    assert np.abs(render(gaussians, camera) - expected).max() < 5e-4
    assert np.abs(render(replace(gaussians, antialiasing=None), camera) - expected).max() > 0.05


def test_threads_and_batches_change_no_pixel(monkeypatch):
    gaussians = cloud(4000, 0)
    camera = Camera.looking_at((2, 1, 1), (0, 0, 0), 131, 100, fov_degrees=40)
    whole = render(gaussians, camera)
    monkeypatch.setattr("gsiqa.splat.render.BATCH", 37)
    assert np.array_equal(render(gaussians, camera, threads=3), whole)


def test_what_is_behind_the_camera_is_not_drawn():
    camera = Camera.looking_at((4, 0, 0), (9, 0, 0), 16, 16, fov_degrees=60)
    assert (render(cloud(50, 0), camera, (1, 1, 1)) == 1).all()


def test_pruning_keeps_the_most_significant():
    gaussians = cloud(100, 0)
    weight = gaussians.opacities * gaussians.scales.prod(1) / gaussians.scales.min(1)
    assert (
        survivors(significance(gaussians), 0.7).tolist()
        == np.flatnonzero(weight > np.quantile(weight, 0.7)).tolist()
    )


def test_larger_codebooks_lose_less():
    gaussians, errors = cloud(500, 0), []
    for size in (1, 8, 64, 500):
        coded = quantise(gaussians.harmonics.reshape(500, -1), size, np.arange(500)).vectors
        assert len(np.unique(coded, axis=0)) <= size
        errors.append(np.square(coded - gaussians.harmonics.reshape(500, -1)).mean())
    assert errors[0] == pytest.approx(gaussians.harmonics.var(axis=0).mean(), rel=1e-4)
    assert errors == sorted(errors, reverse=True) and errors[-1] == 0
