# @package _global_
recipe: quick
model:
  labels: unit
network:
  backbone: resnet18.a1_in1k
  motion_backbone: swin_tiny_patch4_window7_224.ms_in1k
sampler:
  every: 8
  most: 8
  train_frames: 2
  short_side: 144
  size: 128
  motion_frames: 8
  motion_size: 64
  motion_mean: [0.485, 0.456, 0.406]
  motion_std: [0.229, 0.224, 0.225]
loss:
  close: 0.1
optim:
  lr: 1.0e-4
  backbone_lr: 1.0e-3
  warmup_epochs: 0.5
  schedule: cosine
trainer:
  max_epochs: 8
