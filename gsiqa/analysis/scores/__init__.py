"""Anyone's tables of scores, read into one checked table."""
