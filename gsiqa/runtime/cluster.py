"""Tell whether a cluster's launcher started this process, without importing torch."""

import os


def launched_by_cluster() -> bool:
    """Whether torchrun or srun has already started one process for each rank."""
    return "TORCHELASTIC_RUN_ID" in os.environ or int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1


def is_first_task() -> bool:
    rank = os.environ.get("RANK") or os.environ.get("SLURM_PROCID") or "0"
    return rank == "0" or not launched_by_cluster()
