# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: convnext_tiny.fb_in1k
  depths: [3, 3, 1, 1]
sampler:
  size: 96
  train_crops: 8
  eval_crops: 24
optim:
  name: adamw
  lr: 3.0e-4
  backbone_lr: null
  warmup_epochs: 0.2
  schedule: cosine
  decay_backbone: true
  head_only_epochs: 2 # a backbone that is tuned for minutes on a few scenes learns the scenes
data:
  batch_size: 8
  repeats: 1
  min_samples: 660
trainer:
  max_epochs: 2
  precision: 32-true # in bfloat16 this backbone moves scores by 0.8% of the scale
