# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: resnet18.a1_in1k
sampler:
  size: 128
  eval_crops: 12
optim:
  name: adamw
  lr: 2.0e-4
  backbone_lr: 1.0e-3
  warmup_epochs: 0.5
  schedule: cosine
  decay_backbone: true
data:
  batch_size: 16
  repeats: 1
  min_samples: 600
trainer:
  max_epochs: 6
