# @package _global_
model:
  name: dbcnn
  labels: raw
network:
  name: dbcnn
  backbone: vgg16.tv_in1k
  convolutions: 13
  distortion_backbone: scnn
sampler:
  name: crops
  size: 448
  train_crops: 1
  eval_crops: whole
loss:
  name: mse
optim:
  head_only_epochs: 50
  head_only_name: sgd
  head_only_lr: 1.0e-3
  name: adam
  lr: 1.0e-5
  weight_decay: 5.0e-4
data:
  batch_size: 8
trainer:
  max_epochs: 100
