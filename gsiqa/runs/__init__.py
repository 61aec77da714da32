"""A run from start to end: its folder, ranks, resuming and results."""
