# @package _global_
model:
  name: vsfa
  labels: max
network:
  name: vsfa
  backbone: resnet50.tv_in1k
sampler:
  name: all_frames
  stride: 1
loss:
  name: l1
optim:
  name: adam
  lr: 1.0e-5
data:
  batch_size: 16
trainer:
  max_epochs: 2000
