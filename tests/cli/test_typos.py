"""A slip of the keyboard gets a suggestion, and input past a limit gets the limit."""

import numpy as np
import pytest

import gsiqa
from gsiqa.cli.main import main
from gsiqa.media import frame_folder, video_index
from tests import commands
from tests.scoring.pictures import save
from tests.studies import write_video


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("scoer a.png", "score"),
        ("score a.png --scorr psnr", "--scorer"),
        ("score a.png --scorer psnr --refrence=b.png", "--reference"),
        ("score a.png --scorer psnr --precision bf16-mix", "bf16-mixed"),
    ],
)
def test_a_mistyped_command_or_option(typed, meant, capsys):
    with pytest.raises(SystemExit):
        main(typed.split())
    assert f"Did you mean {meant!r}?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("model=splatq", "splatqa"), ("optim.lrr=1", "lr"), ("trainer=dpp", "ddp"), ("sed=1", "seed")],
)
def test_a_mistyped_override(typed, meant):
    with pytest.raises(SystemExit, match=f"Did you mean {meant!r}"):
        commands.train(typed)


def test_a_mistyped_path(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "best.ckpt").touch()
    for command in ("correlate", "mos", "render"):
        with pytest.raises(SystemExit, match="Did you mean 'study'"):
            main([command, str(tmp_path / "studdy" / "a.ply"), "--out", str(tmp_path / "o")])
    with pytest.raises(SystemExit, match=r"Did you mean 'best\.ckpt'"):
        commands.evaluate(f"checkpoint={tmp_path / 'study' / 'bets.ckpt'}")


def test_too_many_frames(tmp_path, monkeypatch):
    frames = np.zeros((3, 16, 16, 3), np.uint8)
    for number, frame in enumerate(frames):
        save(tmp_path / "frames" / f"{number}.png", frame)
    for module in (frame_folder, video_index):
        monkeypatch.setattr(module, "MAX_FRAMES", 2)
    for video in (tmp_path / "frames", write_video(tmp_path / "a.mkv", frames, "ffv1", "bgr0")):
        with pytest.raises(gsiqa.GsiqaError, match="more than 2 frames"):
            gsiqa.load("psnr")(video, video)
