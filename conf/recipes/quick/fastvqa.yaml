# @package _global_
recipe: quick
network:
  backbone: swin_tiny_patch4_window7_224.ms_in1k
  window: [2, 4, 4]
  depths: [2, 2, 2]
  dropout: 0.1
sampler:
  grid: 4
  frames: 8
  realign: 8
  eval_clips: 2
optim:
  backbone_lr: 2.0e-4
  warmup_epochs: 0.5
data:
  batch_size: 8
trainer:
  max_epochs: 4
