"""Every command and Python function, each in a new process, on small and on large input.

BENCH_ONLY keeps the lines that fit a regular expression, and BENCH_SIZE one of the two sizes.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.inputs import SIZES, write_all
from gsiqa.io.files import cache_root

HERE = Path(__file__).parent
TRAIN = "gsiqa-train model=splatqa data=table data.labels=study/labels.csv"
EVAL = "gsiqa-eval data=table data.labels=study/labels.csv split=none"
LOSS = "x = torch.rand(1, 3, 546, 979, requires_grad=True); f = gsiqa.as_loss('dists')"

# What is timed, its command, and its floor. Later lines read what earlier ones wrote in out/.
LINES = [
    ("--help", "gsiqa --help", "sys"),
    ("list", "gsiqa list", "pandas"),
    ("levels", "gsiqa levels", "pandas"),
    ("train, first line", "gsiqa-train model=maniqa", "hydra"),
    ("train, empty cache", f"{TRAIN} output_dir=out/cold", "pytorch_lightning study"),
    ("train, warm cache", f"{TRAIN} output_dir=out/run seed=1", "pytorch_lightning"),
    ("eval, checkpoint", "gsiqa-eval checkpoint=out/run/best.ckpt output_dir=out/a", "timm"),
    ("eval, psnr and ssim", f"{EVAL} scorers=[psnr,ssim] output_dir=out/b", "torch study"),
    ("summarize", "gsiqa summarize out/cold out/run", "pandas"),
    ("score, psnr and ssim", "gsiqa score renders --scorer psnr --scorer ssim", "torch renders"),
    ("score, default", "gsiqa score renders", "timm renders"),
    ("score, checkpoint", "gsiqa score renders --scorer out/run/best.ckpt", "timm renders"),
    ("score, maps", "gsiqa score tenth --maps out/m", "timm tenth"),
    ("score, dists", "gsiqa score tenth --scorer dists", "torch tenth"),
    (
        "score, video",
        "gsiqa score video.mp4 --reference video.mp4 --scorer psnr",
        "torch video.mp4 video.mp4",
    ),
    ("score, tree", "gsiqa score tree --scorer psnr --scorer ssim --out out/t.csv", "torch tree"),
    ("table", "gsiqa table out/t.csv --against method0 --out out/t.tex", "pandas"),
    ("correlate", "gsiqa correlate scores.csv", "pandas scores.csv"),
    ("compare", "gsiqa compare scores.csv", "pandas scores.csv"),
    ("fuse", "gsiqa fuse scores.csv", "pandas scores.csv"),
    ("codecs", "gsiqa codecs scores.csv --anchor 0", "pandas scores.csv"),
    ("codecs, report", "gsiqa codecs scores.csv --anchor 0 --report out/c", "pandas scores.csv"),
    ("mos", "gsiqa mos votes.csv --out out/mos.csv", "pandas votes.csv"),
    ("describe", "gsiqa describe study/labels.csv --report out/d.html", "pandas"),
    ("rate, until it serves", "gsiqa rate study/labels.csv --votes out/v --port 0", "pandas"),
    ("viewpoints", "gsiqa viewpoints cameras.json", "pandas cameras.json"),
    ("render, first use", "gsiqa render tenth.ply --frames 1 --out out/f", "numba tenth.ply"),
    ("render", "gsiqa render splat.ply --cameras ten.json --out out/r", "numba splat.ply"),
    ("compress", "gsiqa compress tenth.ply --frames 2 --out out/s", "numba tenth.ply"),
    ("join", "gsiqa join out/s tenth.ply --scene tenth --method m --level 1", "numba tenth.ply"),
    ("score, splat", "gsiqa score tenth.spz --reference tenth.ply", "timm tenth.ply"),
    ("shrink", "gsiqa shrink tenth.ply --min psnr=35 --size 128 --out out/t.spz", "torch"),
    (
        "gsiqa.load",
        "python -c \"import gsiqa, glob; f = gsiqa.load('ssim'); "
        "[f(p, p.replace('/renders/', '/gt/')) for p in glob.glob('renders/renders/*')]\"",
        "torch renders",
    ),
    (
        "gsiqa.score",
        "python -c \"import gsiqa; gsiqa.score('renders', ['psnr', 'ssim'])\"",
        "torch renders",
    ),
    (
        "gsiqa.as_loss",
        f'python -c "import gsiqa, glob, torch; {LOSS}; '
        "[f(x, x.detach() / 2).backward() for _ in glob.glob('tenth/gt/*0.png')]\"",
        "torch",
    ),
]


def measure() -> Iterator[dict[str, object]]:
    for size in filter(re.compile(os.environ.get("BENCH_SIZE", "")).search, SIZES):
        folder = cache_root() / "bench" / size
        if not (folder / "tenth.spz").exists():
            shutil.rmtree(folder, ignore_errors=True)
            write_all(folder, SIZES[size])
        shutil.rmtree(folder / "out", ignore_errors=True)
        with tempfile.TemporaryDirectory() as caches:
            for name, command, floor in LINES:
                if re.search(os.environ.get("BENCH_ONLY", ""), name):
                    shutil.rmtree(Path(caches, "jobs"), ignore_errors=True)  # remembered scores
                    seconds, megabytes = _measured(command, folder, caches)
                    least = _floor(floor, folder)
                    row = {"line": name, "input": size, "seconds": seconds, "mb": round(megabytes)}
                    print(*row.values(), file=sys.stderr)
                    yield row | {"floor": least, "ratio": seconds / least}


@cache
def _floor(arguments: str, folder: Path) -> float:
    return _measured(f"python -P {shlex.quote(str(HERE / 'floors.py'))} {arguments}", folder, "")[0]


def _measured(command: str, folder: Path, caches: str) -> list[float]:
    program, *arguments = shlex.split(command)
    programs = HERE / "measured.py", Path(sys.executable).with_name(program)
    line = [sys.executable, "-P", *map(str, programs)]
    environment = os.environ | {"GSIQA_CACHE": caches, "NUMBA_CACHE_DIR": caches}
    shown = subprocess.check_output([*line, *arguments], cwd=folder, env=environment)
    return list(map(float, shown.split()))
