"""From a table of scores to conclusions. Nothing here imports torch."""
