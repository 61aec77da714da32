# @package _global_
defaults:
  - quick/dover
  - _self_

network:
  technical_backbone: convnext_tiny.fb_in1k
  technical_depths: [2, 2]
  aesthetic_backbone: convnext_tiny.fb_in1k
  aesthetic_depths: [2, 2]
