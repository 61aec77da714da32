# @package _global_
model:
  name: simplevqa
  labels: raw
network:
  name: simplevqa
  backbone: resnet50.tv_in1k
  motion_backbone: slowfast_r50.kinetics400
  motion_frames: ${sampler.motion_frames}
  motion_size: ${sampler.motion_size}
sampler:
  name: key_frames
  every: 30
  train_frames: 8
  short_side: 520
  size: 448
  motion_frames: 32
  motion_size: 224
loss:
  name: l1_rank
  close: 1.0
optim:
  name: adam
  lr: 1.0e-5
  schedule: steps
  decay: 0.9
  decay_epochs: 2
data:
  batch_size: 8
trainer:
  max_epochs: 10
