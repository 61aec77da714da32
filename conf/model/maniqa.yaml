# @package _global_
model:
  name: maniqa
network:
  name: maniqa
  backbone: vit_base_patch8_224.augreg_in21k_ft_in1k
  size: ${sampler.size}
  blocks: [6, 7, 8, 9]
  width: 768
  residual_scale: 0.8
  dropout: 0.1
sampler:
  name: crops
  size: 224
  train_crops: 1
  eval_crops: 20
  mean: [0.5, 0.5, 0.5]
  std: [0.5, 0.5, 0.5]
loss:
  name: mse
optim:
  name: adam
  lr: 1.0e-5
  weight_decay: 1.0e-5
  schedule: cosine
  cosine_epochs: 50
data:
  batch_size: 8
trainer:
  max_epochs: 300
