# @package _global_
model:
  name: liqe
network:
  name: liqe
  backbone: vit_base_patch32_clip_224.openai
  size: ${sampler.size}
  prompts: quality
  image_blocks: 12
  text_blocks: 12
  whole_vocabulary: true
  tune_image: true
  sharpness: 100
sampler:
  name: crop_sets
  largest_short_side: 768
  size: 224
  train_crops: 3
  eval_crops: 15
loss:
  name: fidelity
optim:
  name: adamw
  lr: 5.0e-6
  weight_decay: 1.0e-3
  schedule: cosine
  cosine_epochs: 5
data:
  batch_size: 32
trainer:
  max_epochs: 6
published: # how the authors' checkpoints are read
  network:
    prompts: joint
