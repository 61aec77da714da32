# @package _global_
recipe: quick
network:
  backbone: convnext_tiny.fb_in1k
  depths: [2, 2, 1, 1]
  width: 128
  layers: 2
sampler:
  long_sides: [32, 64]
  train_patches: 24
  eval_patches: 96
  mean: [0.485, 0.456, 0.406]
  std: [0.229, 0.224, 0.225]
optim:
  name: adamw
  lr: 5.0e-4
  warmup_epochs: 0.2
  head_only_epochs: 2
data:
  batch_size: 8
  min_samples: 420
trainer:
  max_epochs: 2
  precision: 32-true # as for HyperIQA's quick recipe, which has this backbone
