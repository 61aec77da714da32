# @package _global_
model:
  name: stairiqa
  labels: raw
network:
  name: stairiqa
  backbone: resnet50.tv2_in1k
  depths: null # shortens a ConvNeXt
sampler:
  name: crops
  short_side: 384
  size: 320
  train_crops: 1
  eval_crops: five
  flip: false
loss:
  name: mse
optim:
  name: adam
  lr: 5.0e-5
  weight_decay: 1.0e-7
  schedule: steps
  decay: 0.9
  decay_epochs: 10
data:
  batch_size: 30
trainer:
  max_epochs: 100
published: # how the authors' checkpoints are read
  file:
    head: koniq10k # or flive, flive_patch, live_challenge, spaq, bid
