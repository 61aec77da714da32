"""Build a quality study: from trained splats to stimuli, and from stimuli to votes."""
