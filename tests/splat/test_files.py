import struct
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsiqa.errors import GsiqaError
from gsiqa.splat import coded
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.splat.gaussians import ARRAYS
from tests.splats import cloud

DC = 1 / (2 * np.sqrt(np.pi))


def ply(*elements, order="<"):
    """Each element is its name, its properties' type, and one row as a dictionary."""
    header, body = ["ply", f"format binary_{'little' if order == '<' else 'big'}_endian 1.0"], b""
    for name, kind, row in elements:
        header += [f"element {name} 1", *(f"property {kind} {key}" for key in row)]
        code = {"float": "f", "double": "d", "uint": "I", "uchar": "B"}[kind]
        body += struct.pack(order + code * len(row), *row.values())
    return "\n".join([*header, "end_header\n"]).encode() + body


STANDARD = (
    {"opacity": 0, "z": 3, "y": 2, "x": 1}
    | {f"f_dc_{i}": -i for i in range(3)}
    | {f"f_rest_{i}": i for i in range(9)}
    | {f"scale_{i}": np.log(i + 1) for i in range(3)}
    | {f"rot_{i}": i for i in range(4)}
)
CHUNK = {
    f"{end}_{name}": bound
    for end, bound in (("min", -1), ("max", 1))
    for name in ("x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b")
}
PACKED = {
    "packed_position": 2047 << 21 | 0 << 11 | 2047,
    "packed_rotation": 2 << 30 | 1023 << 20 | 511 << 10 | 512,
    "packed_scale": 0 << 21 | 1023 << 11 | 0,
    "packed_color": 0xFF00FF33,
}
ROW = struct.pack("<6f8B", 1, 2, 3, 0.1, 0.2, 0.3, 255, 0, 51, 102, 128, 0, 128, 128)


def read(folder, name, content):
    (folder / name).write_bytes(content)
    return read_splat(folder / name)


@pytest.mark.parametrize(("kind", "order"), [("float", "<"), ("double", ">")])
def test_standard_ply_is_activated_and_its_harmonics_come_by_channel(tmp_path, kind, order):
    splat = read(tmp_path, "a.PLY", ply(("vertex", kind, STANDARD), order=order))
    assert splat.means.tolist() == [[1, 2, 3]] and splat.opacities.tolist() == [0.5]
    assert splat.scales[0] == pytest.approx([1, 2, 3])
    assert splat.rotations.tolist() == [[0, 1, 2, 3]]
    assert splat.harmonics[0].tolist() == [[0, -1, -2], [0, 3, 6], [1, 4, 7], [2, 5, 8]]


def test_compressed_ply(tmp_path):
    harmonics = ("sh", "uchar", {f"f_rest_{i}": 128 + 32 * (i == 3) for i in range(9)})
    content = ply(("chunk", "float", CHUNK), ("vertex", "uint", PACKED), harmonics)
    splat = read(tmp_path, "a.compressed.ply", content)
    assert splat.means.tolist() == [[1, -1, 1]]
    assert np.log(splat.scales[0]) == pytest.approx([-1, 1, -1])
    assert splat.rotations[0] == pytest.approx([0.5**0.5, 0, 0.5**0.5, 0], abs=1e-3)
    assert splat.opacities[0] == pytest.approx(0.2)
    assert 0.5 + DC * splat.harmonics[0, 0] == pytest.approx([1, -1, 1])
    assert splat.harmonics[0, 1] == pytest.approx([0, 1, 0], abs=0.02)


def test_dot_splat(tmp_path):
    splat = read(tmp_path, "a.splat", ROW)
    assert splat.scales[0] == pytest.approx([0.1, 0.2, 0.3])
    assert splat.rotations.tolist() == [[0, -1, 0, 0]]
    assert 0.5 + DC * splat.harmonics[0, 0] == pytest.approx([1, 0, 0.2], abs=1e-6)
    assert splat.opacities[0] == pytest.approx(0.4)


@pytest.mark.parametrize("coefficients", [1, 16])
def test_written_ply_reads_back(tmp_path, coefficients):
    write_ply(tmp_path / "a.ply", original := cloud(20, 0, coefficients))
    for name in ARRAYS:
        assert getattr(read_splat(tmp_path / "a.ply"), name) == pytest.approx(
            getattr(original, name), rel=1e-5
        )


GOOD = ply(("vertex", "float", STANDARD))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ply", GOOD[:-1], "cut short: its header claims 92 bytes of data, and it holds 91"),
        ("a.ply", GOOD.replace(b"vertex 1", b"vertex 999999999999"), "cut short"),
        ("a.ply", GOOD.replace(b"vertex 1", b"vertex -1"), "line 3 of its header"),
        ("a.ply", GOOD[:60], "header has no end"),
        ("a.ply", b"", "it is empty"),
        ("a.ply", GOOD.replace(b"binary_little_endian", b"ascii"), "cut short|do not fit"),
        ("a.ply", ply(("vertex", "float", dict.fromkeys("xyz", 0))), "lacks the properties f_dc_0"),
        ("a.ply", ply(("vertex", "float", STANDARD | {"f_rest_9": 0})), "10 f_rest"),
        ("a.ply", ply(("vertex", "float", STANDARD | {"x": np.nan})), "not finite"),
        ("a.splat", ROW * 2 + ROW[:5], "cut short"),
        ("a.splat", b"", "no Gaussians"),
        ("a.splat", b"not a splat file" * 8, "not those of Gaussians"),
        ("a.obj", ROW, r"\.ply, \.splat"),
        ("a.gsvq", GOOD, "damaged"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_refusals_name_file_and_cause(tmp_path, name, content, cause):
    with pytest.raises(GsiqaError, match=f"{name}: .*({cause})"):
        read(tmp_path, name, content)


def test_too_many_gaussians_are_refused_unread(tmp_path):
    with (tmp_path / "a.splat").open("wb") as file:
        file.truncate(32 * 50_000_001)
    with pytest.raises(GsiqaError, match="limit is 50,000,000"):
        read_splat(tmp_path / "a.splat")


def test_a_few_broken_gaussians_are_left_out_and_named(tmp_path, capsys):
    sound = cloud(200, 0)
    means = np.where(np.arange(200)[:, None] == 6, np.nan, sound.means)
    write_ply(tmp_path / "a.ply", replace(sound, means=means))
    assert len(read_splat(tmp_path / "a.ply")) == 199
    assert "number 7" in capsys.readouterr().out


def test_a_later_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.gsvq", "w") as archive:
        archive.writestr("header.json", '{"format_version": 3}')
    with pytest.raises(GsiqaError, match="version 3"):
        read_splat(tmp_path / "a.gsvq")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    coded.write(folder / "a.gsvq", Codec(cloud(9, 0, 1)).encode(Setting(0, 2, 2)))
    packed = ply(("chunk", "float", CHUNK), ("vertex", "uint", PACKED))
    contents = {"a.ply": GOOD, "b.ply": packed, "a.splat": ROW * 3}
    return folder, contents | {"a.gsvq": (folder / "a.gsvq").read_bytes()}


@given(st.floats(0, 1), st.integers(0, 2), st.binary(max_size=3))
def test_damage_gives_a_message_or_finite_values(samples, place, removed, added):
    folder, contents = samples
    for name, content in contents.items():
        at = int(place * len(content))
        try:
            splat = read(folder, name, content[:at] + added + content[at + removed :])
        except GsiqaError as error:
            assert name in str(error)
        else:
            assert all(np.isfinite(getattr(splat, name)).all() for name in ARRAYS)
