"""Build a quality study: from trained splats to stimuli, and from stimuli to votes."""

TABLE = "stimuli.csv"
"""The table in a study's folder."""
