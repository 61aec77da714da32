# @package _global_
recipe: quick
model:
  labels: unit
network:
  convolutions: 5
  distortion_backbone: resnet18.a1_in1k
sampler:
  size: 64
  train_crops: 4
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
  batch_size: 4
  min_samples: 420
trainer:
  max_epochs: 2
