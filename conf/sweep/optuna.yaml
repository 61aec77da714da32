# @package _global_
defaults:
  - override /hydra/sweeper: study
