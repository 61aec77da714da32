"""From stimuli to scores: metrics, scorers, the tools' render folders, and jobs."""
