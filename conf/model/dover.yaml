# @package _global_
model:
  name: dover
network:
  name: dover
  technical_backbone: swin3d_t.kinetics400_v1
  technical_depths: [2, 2, 6, 2]
  aesthetic_backbone: convnext_tiny.fb_in1k
  aesthetic_depths: [3, 3, 9, 3]
  grid: ${sampler.grid}
  frames: ${sampler.frames}
  window: [8, 7, 7]
  head_width: 64
  dropout: 0.5
  checkpoint_gradients: false
sampler:
  name: fragments_and_resized
  grid: 7
  frames: 32
  stride: 2
  realign: 32
  eval_clips: 3
  resized_size: 224
  resized_frames: 32
loss:
  name: correlation_rank
  rank_weight: 0.3
optim:
  name: adamw
  lr: 1.0e-3
  backbone_lr: 1.0e-4
  weight_decay: 0.05
  warmup_epochs: 2.5
  schedule: cosine
  head_only_epochs: 10
  averaging: 0.999
data:
  batch_size: 8
trainer:
  max_epochs: 25
published: # how the authors' checkpoints are read
  network:
    # 0.6104 and 0.3896, each over its part's deviation.
    part_weights: [8.299116247, 10.323264441]
  scales:
    # The mean is the parts' means under those weights.
    score: {mean: 0.063429710, deviation: 1}
    technical: {mean: 0.1107, deviation: 0.07355}
    aesthetic: {mean: -0.08285, deviation: 0.03774}
