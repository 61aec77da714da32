import gzip
import io
import json
import struct
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from scipy.special import expit, logit

from gsiqa.errors import GsiqaError
from gsiqa.splat.files import read_splat, write_splat
from gsiqa.splat.formats.spz_writer import SpzBits
from gsiqa.splat.gaussians import ARRAYS
from gsiqa.splat.paths import is_splat, splat_files, splat_name
from tests.splat.delivered import gltf, ksplat, sog_files, spz, webp, zipped
from tests.splats import cloud

QUARTER_TURN = pytest.approx([0.5**0.5, 0.5**0.5, 0, 0], abs=0.01)
SPLAT = cloud(6, 0, 4)


def read(folder, name, content):
    (folder / name).write_bytes(content)
    return read_splat(folder / name)


def unpacked(folder, files):
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


def covariances(splat):
    axes = Rotation.from_quat(splat.rotations, scalar_first=True).as_matrix()
    return (axes * splat.scales[:, None] ** 2) @ axes.mT


def checkpoint(splat, **more):
    values = (splat.means, np.log(splat.scales), splat.rotations, logit(splat.opacities))
    values += (splat.harmonics[:, :1], splat.harmonics[:, 1:])
    names = ("means", "scales", "quats", "opacities", "sh0", "shN")
    tensors = dict(zip(names, map(torch.tensor, values), strict=True))
    torch.save({"step": 9, "splats": tensors | more}, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("version", [2, 3, 4])
def test_spz(tmp_path, version):
    splat = read(tmp_path, "a.spz", spz(version, flags=version % 2))
    assert splat.means.tolist() == [[1, -2, 0.5]] and splat.opacities[0] == pytest.approx(0.2)
    assert np.log(splat.scales[0]) == pytest.approx([0, -1, -2], abs=1e-6)
    assert splat.rotations[0] == QUARTER_TURN
    assert 0.15 * splat.harmonics[0, 0] + 0.5 == pytest.approx([1, 0, 0.2], abs=1e-6)
    assert splat.harmonics[0, 1:].tolist() == [[0, 0.5, -0.5], [0, 0, 0], [0, 0, -1]]
    assert splat.antialiasing == (0.3 if version == 3 else None)


@pytest.mark.parametrize(("version", "opacity"), [(1, expit(1)), (2, 1), (3, 1.5625)])
def test_sog_zipped_or_not(tmp_path, version, opacity):
    folder = unpacked(tmp_path / "web", files := sog_files(version))
    nested = zipped({f"web/{name}": content for name, content in files.items()})
    splats = [read(tmp_path, "a.sog", content) for content in (zipped(files), nested)]
    for splat in (*splats, read_splat(folder), read_splat(folder / "meta.json")):
        assert splat.means[0] == pytest.approx([1, -2, 0]) and splat.rotations[0] == QUARTER_TURN
        assert np.log(splat.scales[0]) == pytest.approx([1, -1, -0.6])
        assert splat.opacities[0] == pytest.approx(opacity)
        expected = np.array([[1, -1, -0.6], [-1, -1, -1], [1, -0.6, -1], [-1, -1, -1]])
        assert splat.harmonics[0] == pytest.approx(expected)
        assert splat.harmonics[1, 0].tolist() == [1, -1, -1]
    assert {path.name for path in splat_files(folder)} == set(files)


def test_levels_of_detail_give_the_finest_and_the_surroundings(tmp_path):
    for name in ("0_0", "1_0", "env"):
        unpacked(tmp_path / "town" / name, sog_files(2))
    leaf = {str(level): {"file": level, "offset": 0, "count": 2 - level} for level in (0, 1)}
    meta = {"filenames": ["0_0/meta.json", "1_0/meta.json"], "tree": {"children": [{"lods": leaf}]}}
    meta |= {"environment": "env/meta.json", "model": "antialiased"}
    splat = read(tmp_path / "town", "lod-meta.json", json.dumps(meta).encode())
    assert (len(splat), splat.antialiasing, len(splat_files(tmp_path / "town"))) == (4, 0.3, 25)
    assert splat_name(tmp_path / "town/lod-meta.json") == "town"
    (tmp_path / "meta.json").write_text('{"licence": "CC0"}')
    assert is_splat(tmp_path / "town") and not is_splat(tmp_path)


@pytest.mark.parametrize(("name", "stretch"), [("a.glb", (2, 2, 2)), ("a.gltf", (1, -2, 3))])
def test_gltf_follows_its_nodes_into_the_axes_of_a_ply(tmp_path, name, stretch):
    turn = Rotation.from_rotvec((0.3, -1, 0.2))
    shifted = {"matrix": [*np.eye(4)[:3].ravel(), 1, 2, 3, 1], "children": [1]}
    child = {"mesh": 0, "rotation": turn.as_quat().tolist(), "scale": stretch}
    unused = {"mesh": 0}
    splat = read(tmp_path, name, gltf(SPLAT, (shifted, child, unused), binary=name == "a.glb"))
    matrix = np.diag([-1, -1, 1]) @ turn.as_matrix() * stretch
    assert splat.means == pytest.approx(SPLAT.means @ matrix.T + (-1, -2, 3), abs=1e-5)
    assert covariances(splat) == pytest.approx(matrix @ covariances(SPLAT) @ matrix.T, abs=1e-5)
    assert splat.opacities == pytest.approx(SPLAT.opacities, abs=1e-5)
    # The first band is a vector: (−y, z, −x).
    vectors = [each.harmonics[:, [3, 1, 2]] * [[-1], [-1], [1]] for each in (SPLAT, splat)]
    assert vectors[1] == pytest.approx(matrix / np.abs(stretch) @ vectors[0], abs=1e-5)


def test_gltf_may_hold_an_spz_in_a_file_beside_it(tmp_path):
    (tmp_path / "my data.bin").write_bytes(spz(2))
    options = {"extensions": {"KHR_gaussian_splatting_compression_spz_2": {"bufferView": 0}}}
    views, buffers = [{"buffer": 0, "byteLength": len(spz(2))}], [{"uri": "my%20data.bin"}]
    content = gltf(SPLAT, options=options, binary=False, bufferViews=views, buffers=buffers)
    assert read(tmp_path, "a.gltf", content).means.tolist() == [[-1, 2, 0.5]]
    assert splat_files(tmp_path / "a.gltf")[1].name == "my data.bin"


@pytest.mark.parametrize("level", [0, 1, 2])
def test_ksplat(tmp_path, level):
    splat = read(tmp_path, "a.ksplat", ksplat(level))
    assert splat.means[1:].tolist() == [[1, -2, 0] if level else [11, 8, 10], [11, 8, 10]]
    assert splat.scales[2].tolist() == [1, 0.5, 0.25] and splat.rotations[2, 1] == 1
    assert splat.opacities[2] == pytest.approx(0.4)
    assert splat.harmonics[2, 1:, 1] == pytest.approx([3, 4, 5, 14, 15, 16, 17, 18])


def test_gsplats_checkpoint_brings_the_other_ranks(tmp_path):
    (tmp_path / "ckpt_9_rank1.pt").write_bytes(checkpoint(SPLAT.take(slice(4, 6))))
    (tmp_path / "ckpt_99_rank1.pt").write_bytes(b"of another step")
    splat = read(tmp_path, "ckpt_9_rank0.pt", checkpoint(SPLAT.take(slice(4))))
    for name in ARRAYS:
        assert getattr(splat, name) == pytest.approx(getattr(SPLAT, name), rel=1e-5)


@pytest.mark.parametrize("version", [3, 4])
def test_written_spz_loses_half_a_step_at_most(tmp_path, version):
    original = replace(cloud(300, 0, 25), antialiasing=0.1)
    write_splat(tmp_path / "a.spz", original, 2, SpzBits(8, 10, 8, 6, 3), version)
    splat = read_splat(tmp_path / "a.spz")
    assert (splat.degree, splat.antialiasing) == (2, 0.3)
    assert 2**-10 < abs(splat.means - original.means).max() <= 2**-9
    assert abs(np.log(splat.scales / original.scales)).max() <= 1 / 32 + 1e-6
    assert abs(splat.opacities - original.opacities).max() <= 1 / 510
    units = original.rotations / np.linalg.norm(original.rotations, axis=1, keepdims=True)
    assert abs((splat.rotations * units).sum(axis=1)).min() > 1 - 1e-5
    errors = abs(splat.harmonics - original.harmonics[:, :9].clip(-1, 127 / 128)).max(axis=(0, 2))
    assert errors[1:] == pytest.approx([2**-6] * 3 + [2**-3] * 5, rel=0.1)


def test_positions_that_would_wrap_are_not_written(tmp_path):
    far = replace(SPLAT, means=SPLAT.means + np.eye(6, 3) * 2050)
    with pytest.raises(GsiqaError, match=r"3 Gaussians would wrap round.*±2,048"):
        write_splat(tmp_path / "a.spz", far)
    assert not any(tmp_path.iterdir())
    write_splat(tmp_path / "a.spz", far, bits=SpzBits(position=11))
    assert read_splat(tmp_path / "a.spz").means == pytest.approx(far.means, abs=2**-12)
    write_splat(tmp_path / "a.ply", far, degree=0)
    assert np.array_equal(read_splat(tmp_path / "a.ply").harmonics, far.harmonics[:, :1])


OUTSIDE = {"files": ["../elsewhere.webp"]}
REFUSED = {
    "version 5": ("a.spz", spz(5)),
    "cut short": ("a.spz", spz(4)[:-3]),
    "cut short or damaged": ("a.spz", spz(3)[:-3]),
    "does not hold the 2": ("a.spz", spz(3, count=2)),
    "past the limit": ("a.spz", spz(3, count=40_000_000)),
    "more than its header": ("a.spz", gzip.compress(gzip.decompress(spz(3)) + bytes(10**6))),
    "SOG version 4": ("a.sog", zipped(sog_files(4))),
    "2 pixels for 3": ("a.sog", zipped(sog_files(2, count=3))),
    "would unpack to 800,000,000": ("a.sog", zipped(sog_files(2, count=40_000_000))),
    "quats.webp is cut": ("a.sog", zipped(sog_files(2) | {"quats.webp": webp((0,) * 4)[:-9]})),
    "outside its folder": ("meta.json", sog_files(2, means=OUTSIDE)["meta.json"]),
    "means_l.webp is missing": ("meta.json", sog_files(2)["meta.json"]),
    "are version 2": ("lod-meta.json", b'{"version": 2}'),
    "GLB version 1": ("a.glb", struct.pack("<4s4I", b"glTF", 1, 20, 0, 0)),
    "cut short: it holds": ("a.glb", gltf(SPLAT)[:-1]),
    "own ancestor": ("a.glb", gltf(SPLAT, [{"children": [0]}])),
    "no Gaussians of KHR": ("a.glb", gltf(SPLAT, meshes=[{"primitives": [{}]}])),
    "EXT_meshopt": ("a.glb", gltf(SPLAT, extensionsRequired=["EXT_meshopt_compression"])),
    "colorSpace is lin": ("a.glb", gltf(SPLAT, options={"colorSpace": "lin_rec709_display"})),
    "version 0.0": ("a.ksplat", ksplat(1, minor=0)),
    "of at least": ("a.ksplat", ksplat(1)[:-1]),
    "could run code": ("a.pt", checkpoint(SPLAT, extra=print)),
    "app-opt": ("a.pt", checkpoint(SPLAT, features=torch.zeros(6, 32))),
    "shapes are not": ("a.pt", checkpoint(SPLAT, quats=torch.zeros(5, 4))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_file_and_cause(tmp_path, cause):
    name, content = REFUSED[cause]
    with pytest.raises(GsiqaError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)
