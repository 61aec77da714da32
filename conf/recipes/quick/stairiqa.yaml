# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: convnext_tiny.fb_in1k
  depths: [3, 3, 1, 1]
sampler:
  short_side: null
  flip: true
  size: 64
  train_crops: 6
  eval_crops: 24
optim:
  name: adamw
  lr: 3.0e-4
  warmup_epochs: 0.2
  schedule: cosine
  head_only_epochs: 2
data:
  batch_size: 8
  repeats: 1
  min_samples: 420
trainer:
  max_epochs: 2
  precision: 32-true # as for HyperIQA's quick recipe, which has this backbone
