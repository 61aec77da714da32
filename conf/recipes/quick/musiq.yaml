# @package _global_
recipe: quick
model:
  pretrained: false # no ImageNet weights have this size
network:
  stem: 16
  width: 64
  layers: 2
  heads: 4
sampler:
  long_sides: [64, 96]
  train_patches: 32
  eval_patches: 256
optim:
  name: adamw
  lr: 1.0e-3
  warmup_epochs: 0.5
data:
  batch_size: 8
  min_samples: 560
trainer:
  max_epochs: 4
