# @package _global_
model:
  name: hyperiqa
  labels: raw
network:
  name: hyperiqa
  backbone: resnet50.tv_in1k
  depths: null # shortens a ConvNeXt
  size: ${sampler.size}
sampler:
  name: crops
  size: 224
  train_crops: 1
  eval_crops: 25
loss:
  name: l1
optim:
  name: adam
  lr: 2.0e-4
  backbone_lr: 2.0e-5
  weight_decay: 5.0e-4
  schedule: steps
  decay: 0.1
  decay_epochs: [7, 10, 13]
  decay_backbone: false
data:
  batch_size: 96
  repeats: 25
trainer:
  max_epochs: 16
