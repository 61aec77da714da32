# @package _global_
model:
  name: tres
  labels: raw
network:
  name: tres
  backbone: resnet50.tv_in1k
  depths: null # shortens a ConvNeXt
  size: ${sampler.size}
  layers: 2
  dropout: 0.5
  feature_dropout: 0.1
sampler:
  name: crops
  size: 224
  train_crops: 1
  eval_crops: 50
  flip_vertically: true
loss:
  name: mirrored_triplets
  rank_weight: 0.05
  consistency_weight: 1
optim:
  name: adam
  lr: 2.0e-5
  weight_decay: 5.0e-4
  schedule: steps
  decay: 0.1
  decay_epochs: [1, 2, 3]
data:
  batch_size: 53
  repeats: 50
trainer:
  max_epochs: 3
