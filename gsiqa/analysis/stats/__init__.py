"""Agreement between scores and labels. Nothing here imports torch."""
