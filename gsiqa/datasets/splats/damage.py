"""What goes wrong with a splat, its camera or its picture, at a severity from 0 to 1."""

from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy.spatial.transform import Rotation

from gsiqa.datasets.splats.shot import Shot
from gsiqa.media.base import Frame
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat, write_splat
from gsiqa.splat.formats.spz_writer import SpzBits
from gsiqa.splat.gaussians import Gaussians
from gsiqa.splat.harmonics import DC
from gsiqa.splat.quantise import quantise, significance, survivors

type Damage = Callable[[Shot, float, Generator], Shot]


def pruning(shot: Shot, severity: float, rng: Generator) -> Shot:
    weights = significance(shot.gaussians) / np.square(_depths(shot))
    luck = rng.lognormal(0, rng.uniform(0, 1.5), len(weights))
    kept = survivors(weights * luck, 1 - _between(0.92, 0.1, severity))
    return shot.showing(shot.gaussians.take(kept))


def thinning(shot: Shot, severity: float, rng: Generator) -> Shot:
    """A lower level of detail: fewer Gaussians, grown to cover the gaps."""
    share = _between(0.9, 0.04, severity)
    fewer = shot.gaussians.take(survivors(rng.random(len(shot.gaussians)), 1 - share))
    return shot.showing(replace(fewer, scales=fewer.scales * share**-0.4))


def shapes(shot: Shot, severity: float, rng: Generator) -> Shot:
    setting = Setting(prune=0, shape_codes=round(_between(1024, 2, severity)), color_codes=2**31)
    coded = Codec(shot.gaussians, int(rng.integers(2**31))).encode(setting)
    scales = coded.shapes.vectors * coded.sizes[:, None]
    return _with(shot, scales=scales, rotations=coded.rotations.vectors)


def colours(shot: Shot, severity: float, rng: Generator) -> Shot:
    old = shot.gaussians.harmonics
    size = round(_between(512, 3, severity))
    coded = quantise(old.reshape(len(old), -1), size, rng.permutation(len(old)))
    return _with(shot, harmonics=coded.vectors.reshape(old.shape))


def harmonics(shot: Shot, severity: float, rng: Generator) -> Shot:
    degree = int((1 - severity) * max(shot.gaussians.degree - 1e-6, 0))
    return shot.showing(shot.gaussians.with_degree(degree))


def container(shot: Shot, severity: float, rng: Generator) -> Shot:
    """Written as a real SPZ file, with fewer bits the more severe, and read again."""
    lost = (severity * rng.uniform(0.4, 1, 3) * (7.9, 5.9, 4.9)).astype(int)
    bits = SpzBits(12, 10 - int(lost[0]), 8 - int(lost[1]), *[5 - int(lost[2])] * 2)
    # Centred and scaled, since SPZ holds positions and sizes within fixed bounds.
    old, centre, unit = shot.gaussians, shot.camera.position, shot.distance / 8
    means = ((old.means - centre) / unit).clip(-2000, 2000)
    with TemporaryDirectory() as folder:
        path = Path(folder, "coded.spz")
        write_splat(path, replace(old, means=means, scales=old.scales / unit), bits=bits)
        new = read_splat(path)
    new = replace(new, means=new.means * unit + centre, scales=new.scales * unit)
    return shot.showing(replace(new, antialiasing=old.antialiasing))


def positions(shot: Shot, severity: float, rng: Generator) -> Shot:
    step = _between(0.0005, 0.02, severity) * _view_width(shot)
    return _with(shot, means=(shot.gaussians.means / step).round() * step)


def speckle(shot: Shot, severity: float, rng: Generator) -> Shot:
    noisy = shot.gaussians.harmonics.copy()
    spread = _between(0.015, 0.35, severity) / DC
    noisy[:, 0] += rng.normal(0, spread, (len(noisy), rng.choice([1, 3])))
    return _with(shot, harmonics=noisy)


def floaters(shot: Shot, severity: float, rng: Generator) -> Shot:
    size = np.exp(rng.uniform(np.log(0.003), np.log(0.06)))
    count = int(np.clip(_between(0.001, 0.15, severity) / (10 * size**2), 1, 3000))
    camera, nearness = shot.camera, rng.uniform(0.4, 0.8, (count, 1))
    across = rng.uniform(-0.3, 0.3, 2) + rng.normal(0, rng.uniform(0.05, 0.4), (count, 2))
    offsets = np.c_[across * _view_width(shot), np.full(count, shot.distance)] * nearness
    floating = Gaussians(
        means=camera.position + offsets @ camera.rotation.T,
        scales=size * _view_width(shot) * nearness * rng.lognormal(0, 0.6, (count, 3)),
        rotations=rng.normal(size=(count, 4)),
        opacities=rng.uniform(0.1, 0.5 + severity / 2, count),
        harmonics=shot.gaussians.harmonics[rng.integers(len(shot.gaussians), size=count), :1],
    )
    return shot.showing(Gaussians.join([shot.gaussians, floating]))


def holes(shot: Shot, severity: float, rng: Generator) -> Shot:
    count = int(rng.integers(1, 20))
    inside = _in_patches(shot, count, _between(0.01, 0.22, severity) / count**0.5, rng)
    return _with(shot, opacities=shot.gaussians.opacities * ~inside)


def needles(shot: Shot, severity: float, rng: Generator) -> Shot:
    scales = shot.gaussians.scales.copy()
    chosen = np.flatnonzero(rng.random(len(scales)) < _between(0.001, 0.2, severity))
    scales[chosen] *= 0.5
    scales[chosen, scales[chosen].argmax(1)] *= rng.uniform(6, 40, len(chosen))
    return _with(shot, scales=scales)


def blur(shot: Shot, severity: float, rng: Generator) -> Shot:
    """Everywhere, or where too few photographs saw the scene."""
    extra = _between(0.0003, 0.008, severity) * _view_width(shot) * _depths(shot) / shot.distance
    if rng.random() < 0.4:
        extra *= 2 * _in_patches(shot, 3, 0.15, rng)
    old = shot.gaussians
    scales = np.hypot(old.scales, extra[:, None])
    fainter = np.sqrt(old.scales.max(1) / scales.max(1).clip(min=1e-30))
    return _with(shot, scales=scales, opacities=old.opacities * fainter)


def pose(shot: Shot, severity: float, rng: Generator) -> Shot:
    camera, axis = shot.camera, rng.normal(size=3)
    angle = _between(0.0002, 0.012, severity) * camera.width / camera.fx
    turn = Rotation.from_rotvec(angle * axis / np.linalg.norm(axis)).as_matrix()
    position = camera.position + rng.normal(0, 0.3 * angle * shot.distance, 3)
    moved = replace(camera, position=position, rotation=turn @ camera.rotation)
    return shot.showing(shot.gaussians, moved)


def exposure(shot: Shot, severity: float, rng: Generator) -> Shot:
    stops = _between(0.02, 0.6, severity) * (rng.choice([-1, 1]) + rng.normal(0, 0.35, 3))
    gains = np.exp2(stops).astype(np.float32)
    return _then(shot, lambda frame: (frame * gains + 0.5).clip(0, 255).astype(np.uint8))


def resolution(shot: Shot, severity: float, rng: Generator) -> Shot:
    """Drawn smaller than it is shown."""
    factor, kind = _between(1.2, 8, severity), Image.Resampling(int(rng.choice([0, 1, 2, 3])))

    def enlarged(frame: Frame) -> Frame:
        image = Image.fromarray(frame)
        small = image.resize((int(image.width / factor) + 1, int(image.height / factor) + 1))
        return np.asarray(small.resize(image.size, kind))

    return _then(shot, enlarged)


def streaming(shot: Shot, severity: float, rng: Generator) -> Shot:
    """Drawn on a server, and sent as a compressed picture."""
    kind, quality = str(rng.choice(["JPEG", "WEBP"])), round(_between(90, 4, severity))

    def sent(frame: Frame) -> Frame:
        Image.fromarray(frame).save(file := BytesIO(), kind, quality=quality)
        return np.asarray(Image.open(file).convert("RGB"))

    return _then(shot, sent)


DAMAGES: frozendict[str, Damage] = frozendict(
    (damage.__name__, damage)
    for damage in (
        *(pruning, thinning, shapes, colours, harmonics, container, positions, speckle),
        *(floaters, holes, needles, blur, pose, exposure, resolution, streaming),
    )
)


def _between(mild: float, severe: float, severity: float) -> float:
    return mild * (severe / mild) ** severity


def _with(shot: Shot, **arrays: np.ndarray) -> Shot:
    return shot.showing(replace(shot.gaussians, **arrays))  # type: ignore[arg-type]


def _then(shot: Shot, change: Callable[[Frame], Frame]) -> Shot:
    return replace(shot, after=(*shot.after, change))


def _view_width(shot: Shot) -> float:
    return shot.distance * shot.camera.width / shot.camera.fx


def _depths(shot: Shot) -> np.ndarray:
    depths = (shot.gaussians.means - shot.camera.position) @ shot.camera.direction
    return depths.clip(min=shot.distance / 10)


def _in_patches(shot: Shot, count: int, radius: float, rng: Generator) -> np.ndarray:
    """Which Gaussians are seen near some that are in view. The radius is in view widths."""
    camera = shot.camera
    sideways = (shot.gaussians.means - camera.position) @ camera.rotation[:, :2]
    places = sideways / _depths(shot)[:, None] * camera.fx / camera.width
    in_view = (abs(places) < (0.5, 0.5 * camera.height / camera.width)).all(1)
    inside = np.zeros(len(places), bool)
    for centre in rng.choice(places[in_view] if in_view.any() else places, count):
        inside |= np.square(places - centre).sum(1) < radius**2
    return inside
