"""Make the shipped weights anew from a folder of splats.

python examples/remake_splatqa.py DIR splatqa.safetensors
"""

import sys
from pathlib import Path

import gsiqa
from gsiqa.models import checkpoint, shipped

if __name__ == "__main__":
    folder, out = sys.argv[1:]
    # Every scene serves for training, so this run's own test rows are of scenes that it has seen.
    options = {"data.root": folder, "data.views": 5, "split.name": "paper"}
    run = gsiqa.train(model="splatqa", data="splats", overrides=options)
    shipped.pack(checkpoint.read(run.folder / "best.ckpt"), Path(out))
