# @package _global_
recipe: own
model:
  name: tiny_cnn
network:
  name: tiny_cnn
  width: 8
sampler:
  name: crops
  size: 32
  eval_crops: 4
loss:
  name: mse
optim:
  lr: 0.03
data:
  min_samples: 100
trainer:
  max_epochs: 4
