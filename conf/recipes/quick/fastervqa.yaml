# @package _global_
defaults:
  - quick/fastvqa
  - _self_

sampler:
  runs: 4
  realign: 2
  eval_clips: 1
