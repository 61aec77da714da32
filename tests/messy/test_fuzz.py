"""A damaged file gives a result or one message, and never a traceback.

FUZZ_ROUNDS=2000 searches further.
"""

import os
import random
import re

import numpy as np
import pytest
import torch

from gsiqa.analysis.fusion import Fusion, read_fusion, write_fusion
from gsiqa.backbones.weights import read_tensors
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.read import read_table
from gsiqa.media.opener import Opener
from gsiqa.splat import coded
from gsiqa.splat.camera_files import read_cameras
from gsiqa.splat.codec import Codec, Setting
from gsiqa.splat.files import read_splat, write_ply
from gsiqa.study.votes.read import VoteReading, read_votes
from tests.messy.test_tables import as_a_workbook
from tests.splat.test_camera_files import FILES, write_every_format
from tests.splats import cloud, rig
from tests.studies import noisy, write_video

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 10))
TOKENS = [
    *(b"", b"0", b"-1", b"1e308", b"1e-320", b"9" * 400, b"nan", b"inf", b"NA", b"null", b"all"),
    *(b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"[", b"{}", b"\\ud800", b"../", b"total"),
    *(b"mos", b"dmos", b"id", b"scene", b"rater", b"score", b"model", b"reference", b"level"),
]


def damaged(content, rounds):
    for seed in range(rounds):
        rng, changed = random.Random(seed), bytearray(content)
        for _ in range(rng.choice([1, 1, 2, 5])):
            # Half of the damage falls near the start, where the headers are.
            start = rng.randrange(min(len(changed), rng.choice([60, 10**9])) + 1)
            word = re.compile(rb"[\w.]+").search(changed, start)
            match rng.randrange(6):
                case 0:
                    changed[start : start + 1] = rng.randbytes(1)
                case 1:
                    changed[start : start + rng.choice([1, 20, 10**9])] = b""
                case 2 if word:
                    changed = bytearray(changed.replace(word[0], rng.choice(TOKENS)))
                case _ if word:
                    changed[word.start() : word.end()] = rng.choice(TOKENS)
        yield bytes(changed)


def refusals(path, read, rounds):
    """Any other exception fails the test."""
    count = 0
    for content in damaged(path.read_bytes(), rounds):
        path.write_bytes(content)
        try:
            read(path)
        except (GsiqaError, SystemExit) as error:
            assert len(str(error)) > 20, content
            count += 1
    return count


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_commands_on_damaged_tables(reader, folder):
    table, result_of = reader
    table.to_csv(folder / "fuzzed.csv", index=False)
    assert refusals(folder / "fuzzed.csv", result_of, ROUNDS) > 0


@pytest.fixture(scope="module")
def samples(tmp_path_factory, tables):
    folder = tmp_path_factory.mktemp("samples")
    tables["scores"].to_json(folder / "t.json", orient="records")
    tables["scores"].to_json(folder / "t.jsonl", orient="records", lines=True)
    as_a_workbook(tables["scores"], folder / "t")
    write_every_format(folder, rig(3, 0))
    write_ply(folder / "a.ply", cloud(3, 0, coefficients=4))
    coded.write(folder / "a.gsvq", Codec(cloud(9, 0)).encode(Setting(0, 4, 4)))
    term = {"metric": "psnr", "origin": 20, "unit": 5}
    write_fusion(folder / "f.json", Fusion(name="f", combine="sum", terms=[term]))
    torch.save({"w": torch.ones(2, 3)}, folder / "old.pth", _use_new_zipfile_serialization=False)
    for name in ("v.mkv", "v.mp4", "v.avi"):
        write_video(folder / name, noisy(0, 0, (4, 16, 16, 3)), "mpeg4", "yuv420p")
    return folder


def read_frames(path):
    video = Opener().open(path)
    return np.stack(list(video.frames(range(len(video)))))


PARSERS = {
    **dict.fromkeys(("t.json", "t.jsonl", "t.xlsx"), lambda path: read_table(path, ["mos"])),
    **dict.fromkeys((*FILES, "text/cameras.txt", "binary/sparse/0/cameras.bin"), read_cameras),
    **dict.fromkeys(("a.ply", "a.gsvq"), read_splat),
    **dict.fromkeys(("v.mkv", "v.mp4", "v.avi"), read_frames),
    "f.json": read_fusion,
    "old.pth": read_tensors,
}


@pytest.mark.parametrize("name", PARSERS)
def test_parsers_on_damaged_files(samples, name):
    sound = (samples / name).read_bytes()
    PARSERS[name](samples / name)
    assert refusals(samples / name, PARSERS[name], 10 * ROUNDS) > 0
    (samples / name).write_bytes(sound)


def test_numbers_that_would_overflow_are_refused(samples, tmp_path):
    lens = (samples / "transforms.json").read_text().replace('"w": 48', f'"w": {"9" * 400}')
    (tmp_path / "transforms.json").write_text(lens)
    with pytest.raises(GsiqaError, match="too large"):
        read_cameras(tmp_path)
    (tmp_path / "votes.csv").write_text("id,s1,s2\na,1e308,1e308\n")
    with pytest.raises(GsiqaError, match="row 2, s1: no scale"):
        read_votes([tmp_path / "votes.csv"], VoteReading())
