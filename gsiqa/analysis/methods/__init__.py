"""Methods by data sets: the table of every paper, and verdicts between methods."""
