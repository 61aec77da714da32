# @package _global_
defaults:
  - dover
  - _self_

model:
  name: dover_mobile
network:
  technical_backbone: convnextv2_femto.fcmae_ft_in1k
  aesthetic_backbone: convnextv2_femto.fcmae_ft_in1k
  aesthetic_depths: [2, 2, 6, 2]
  head_width: 32
trainer:
  max_epochs: 30
