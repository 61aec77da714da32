# @package _global_
defaults:
  - quick/fastvqa
  - _self_

sampler:
  frames: 4
