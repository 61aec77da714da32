# @package _global_
# SplatQA's larger recipe, which tunes the backbone too. Little data does better without.
recipe: tuned
network:
  tune: true
optim:
  lr: 1.0e-3
  warmup_epochs: 0.5
data:
  batch_size: 16
  min_samples: 640
trainer:
  max_epochs: 8
