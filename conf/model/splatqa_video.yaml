# @package _global_
defaults:
  - splatqa
  - _self_

model:
  name: splatqa_video
sampler:
  name: whole_clips
  clips: 8
  run: 4
data:
  batch_size: 8
