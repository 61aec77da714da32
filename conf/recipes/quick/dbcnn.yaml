# @package _global_
recipe: quick
model:
  labels: unit
network:
  convolutions: 5
  distortion_backbone: null
sampler:
  size: 64
  train_crops: 6
  eval_crops: 24
optim:
  head_only_epochs: 2
  head_only_name: null
  head_only_lr: null
  name: adamw
  lr: 3.0e-3
  warmup_epochs: 0.2
  schedule: cosine
data:
  min_samples: 280
trainer:
  max_epochs: 2
