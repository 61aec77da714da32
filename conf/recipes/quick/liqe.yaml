# @package _global_
recipe: quick
network:
  image_blocks: 5
  text_blocks: 1
  whole_vocabulary: false
  tune_image: false
  sharpness: 20 # at 100, one prompt can win for every image, and no gradient is left
sampler:
  size: 96
  train_crops: 4
  eval_crops: 16
optim:
  lr: 5.0e-5
  warmup_epochs: 0.2
  cosine_epochs: null
data:
  batch_size: 8
  min_samples: 420
trainer:
  max_epochs: 2
