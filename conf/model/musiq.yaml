# @package _global_
model:
  name: musiq
network:
  name: musiq
  backbone: musiq_imagenet_pretrain
  depths: null # shortens a ConvNeXt
  width: 384
  layers: 14
sampler:
  name: multiscale
  long_sides: [224, 384]
  train_patches: 512
  eval_patches: null # all
loss:
  name: l1
optim:
  name: sgd
  lr: 1.0e-4
  schedule: cosine
data:
  batch_size: 96
trainer:
  max_epochs: 30
