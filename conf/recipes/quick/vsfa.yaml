# @package _global_
recipe: quick
network:
  backbone: resnet18.a1_in1k
sampler:
  stride: 4
optim:
  lr: 1.0e-3
  schedule: cosine
data:
  min_samples: 1000
trainer:
  max_epochs: 10
