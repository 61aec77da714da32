from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gsiqa.splat import slopes as s
from gsiqa.splat.compact import compact_spz
from gsiqa.splat.contribution import ALPHA_WEIGHT, layers
from gsiqa.splat.formats import spz
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC
from gsiqa.splat.project import project
from gsiqa.splat.refit import Refitter, Weighed
from gsiqa.splat.transform import scaled_axes
from tests.splats import box, cloud, rig, surface

CAMERA = rig(1)["IMG_000"].resized(96)


def drawn(model, camera=CAMERA):
    return layers(project(model, camera)[0], camera)


def error(model, target, camera=CAMERA):
    return np.square((drawn(model, camera) - target) * [1, 1, 1, ALPHA_WEIGHT]).sum()


def moved(model, steps):
    axes = Rotation.from_quat(model.rotations, scalar_first=True)
    return Gaussians(
        model.means + axes.apply(steps[:, s.PLACE]),
        model.scales * np.exp(steps[:, s.SCALE]),
        (axes * Rotation.from_rotvec(steps[:, s.TURN])).as_quat(scalar_first=True),
        model.opacities * np.exp(steps[:, s.OPACITY]),
        model.harmonics + steps[:, None, s.COLOUR] / DC,
    )


def test_a_gaussians_loss_is_the_error_of_drawing_without_it():
    model = cloud(30, 0, 1)
    found, numbers = s.slopes(model, CAMERA, target := drawn(model))
    without = [error(model.take(np.arange(30) != number), target) for number in numbers]
    assert found[:, 1, s.OPACITY] == pytest.approx(without, rel=0.01, abs=1e-4)


@pytest.mark.parametrize("part", [s.PLACE, s.SCALE, s.TURN, s.COLOUR, s.OPACITY])
def test_the_descent_is_that_of_finite_differences(part):
    model, target = cloud(12, 0, 1), drawn(cloud(12, 1, 1))
    found, numbers = s.slopes(model, CAMERA, target)
    steps = np.zeros((12, 14))
    steps[numbers, part] = 1e-3 * np.sign(found[:, 0, part])
    fall = (error(moved(model, -steps), target) - error(moved(model, steps), target)) / 4
    assert (found[:, 0] * steps[numbers]).sum() == pytest.approx(fall, rel=0.1)


def test_hidden_gaussians_go_first_and_refitting_mends_unused_views():
    shell, core = surface(box(1500, (1, 1, 1)), 0.07), surface(box(300, (0.4, 0.4, 0.4)), 0.07)
    model, unused = Gaussians.join([shell, core]), rig(3, seed=5)["IMG_001"]
    refitter = Refitter(model, list(rig(24, seed=0).values()))
    weighed = refitter.refitted(model)
    assert abs(weighed.pruned(0.4).gaussians.means).max(axis=1).min() > 0.4
    few, target = weighed.pruned(0.8), drawn(model, unused)
    mended = refitter.refitted(few.gaussians, few.curvatures).gaussians
    assert error(mended, target, unused) < 0.7 * error(few.gaussians, target, unused)


def test_a_compact_file_holds_the_same_ellipsoids_and_shrinks_with_the_error():
    model = cloud(500, 0)
    model = replace(model.take(np.argsort(model.means[:, 2])), antialiasing=0.3)
    weighed = Weighed(model, np.ones((500, 14), np.float32))
    read = spz.decode(finest := compact_spz(weighed, 0))
    ours, theirs = (scaled_axes(g) @ scaled_axes(g).mT for g in (read, model))
    assert (abs(ours - theirs).max(axis=(1, 2)) < 0.08 * model.scales.max(axis=1) ** 2).all()
    assert read.means == pytest.approx(model.means, abs=1e-5) and read.antialiasing
    assert len(compact_spz(weighed, 1e-3)) < 0.6 * len(finest)
