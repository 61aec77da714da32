# @package _global_
recipe: quick
network:
  backbone: vit_small_patch16_224.augreg_in21k_ft_in1k
  blocks: [0, 1, 2, 3]
  width: 128
sampler:
  size: 128
  eval_crops: 6
optim:
  name: adamw
  lr: 2.0e-4
  backbone_lr: 1.0e-4
  warmup_epochs: 0.5
  cosine_epochs: null
data:
  batch_size: 16
  min_samples: 320
trainer:
  max_epochs: 4
