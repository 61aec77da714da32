# @package _global_
defaults:
  - own
  - _self_

plugins: [grain.py]
model:
  name: grain
network:
  width: 8
sampler:
  size: 32
optim:
  lr: 0.03
data:
  min_samples: 100
trainer:
  max_epochs: 4
