# @package _global_
recipe: quick
network:
  image_blocks: 2
  text_blocks: 1
  whole_vocabulary: false
  sharpness: 20
sampler:
  size: 64
  train_crops: 8
  eval_crops: 48
optim:
  lr: 1.0e-4
  warmup_epochs: 0.2
  cosine_epochs: null
data:
  batch_size: 16
  min_samples: 560
trainer:
  max_epochs: 2
