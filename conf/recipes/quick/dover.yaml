# @package _global_
recipe: quick
network:
  technical_backbone: swin_tiny_patch4_window7_224.ms_in1k
  technical_depths: [2, 2, 2]
  aesthetic_depths: [2, 2, 2]
  window: [2, 4, 4]
  dropout: 0.1
sampler:
  grid: 4
  frames: 4
  realign: 4
  eval_clips: 2
  resized_size: 128
  resized_frames: 4
optim:
  backbone_lr: 2.0e-4
  warmup_epochs: 0.5
  head_only_epochs: 1
trainer:
  max_epochs: 5
