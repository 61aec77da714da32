# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: convnext_tiny.fb_in1k
  depths: [3, 3, 1, 1]
  layers: 1
  dropout: 0.1
  feature_dropout: 0
loss:
  consistency_weight: 0.1
sampler:
  size: 64
  train_crops: 3
  eval_crops: 24
optim:
  name: adamw
  lr: 2.0e-4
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
