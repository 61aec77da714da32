# @package _global_
defaults:
  - quick/splatqa
  - _self_

sampler:
  clips: 4
