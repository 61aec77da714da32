# @package _global_
model:
  name: fastvqa
network:
  name: fastvqa
  backbone: swin3d_t.kinetics400_v1
  grid: ${sampler.grid}
  frames: ${sampler.frames}
  window: [8, 7, 7]
  depths: [2, 2, 6, 2]
  gated: true
  dropout: 0.5
  checkpoint_gradients: false
sampler:
  name: fragments
  grid: 7
  frames: 32
  runs: 1
  stride: 2
  realign: 32
  eval_clips: 4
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
  averaging: 0.999
data:
  batch_size: 16
trainer:
  max_epochs: 30
published: # how the authors' checkpoints are read
  scales:
    score: {mean: -0.110198185, deviation: 0.04178565}
