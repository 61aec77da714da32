# @package _global_
# Procedural splat scenes, rendered on first use. The labels are computed, not human scores.
defaults:
  - override /recipe: quick

data:
  name: demo
  scenes: 10
  views: 3
  seed: 0
