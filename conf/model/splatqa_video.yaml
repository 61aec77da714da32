# @package _global_
defaults:
  - splatqa
  - _self_

model:
  name: splatqa_video
sampler:
  name: whole_clips
  clips: 4
  run: 4
