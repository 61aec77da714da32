"""No test touches the network. The libraries read these settings when they are imported."""

import os
from pathlib import Path

os.environ.update(
    HF_HUB_OFFLINE="1",
    HF_HUB_CACHE=str(Path(__file__).parent / "no-weights-here"),
    WANDB_MODE="offline",
    WANDB_ERROR_REPORTING="false",
)
