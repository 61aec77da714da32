"""Files: their kinds, atomic writes, and tables."""
