# @package _global_
defaults:
  - fastvqa
  - _self_

model:
  name: fastvqa_m
network:
  window: [4, 4, 4]
  gated: false
sampler:
  grid: 4
  frames: 16
  realign: 8
published:
  scales:
    score: {mean: 0.023889644, deviation: 0.030781006}
