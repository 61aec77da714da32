"""The machine and the process: devices, ranks, workers, seeds and progress."""
