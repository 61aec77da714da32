# @package _global_
defaults:
  - fastvqa
  - _self_

model:
  name: fastervqa
sampler:
  runs: 8
  realign: 8
  eval_clips: 1
published:
  scales:
    score: {mean: 0.14759505, deviation: 0.03613452}
