"""From votes to opinion scores. Votes are rows of `id, rater, vote`, so gaps cost nothing."""
