# @package _global_
# Procedural splat scenes, rendered on first use. The labels are computed, not human scores.
defaults:
  - override /recipe: quick

data:
  name: demo
  scenes: 10
  views: null # three cameras for images, one orbit for videos
  seed: 0
