# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: resnet18.tv_in1k
sampler:
  size: 96
  train_crops: 4
  eval_crops: 24
  disguise: true
optim:
  name: adamw
  lr: 2.0e-4
  backbone_lr: 2.0e-4
  warmup_epochs: 0.3
  schedule: cosine
  decay_backbone: true
data:
  batch_size: 8
  repeats: 1
  min_samples: 560
trainer:
  max_epochs: 3
