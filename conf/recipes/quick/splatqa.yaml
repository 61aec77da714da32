# @package _global_
recipe: quick
network:
  tune: false
optim:
  lr: 3.0e-3
  warmup_epochs: 0.1
data:
  batch_size: 32
  min_samples: 16000
trainer:
  max_epochs: 2
