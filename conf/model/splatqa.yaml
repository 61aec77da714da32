# @package _global_
# There is no paper: this is the larger recipe, which tunes the trunk too.
model:
  name: splatqa
network:
  name: splatqa
  backbone: mobilenetv3_large_100.ra_in1k
  tune: true
  evenness: 0.3
  ridge: 0.003
  caution: 10
  prior: 0.1
sampler:
  name: whole_frames
  reference: null # used if the table has one; true or false decides
  pixels: ${network.tune}
  train_size: 384
loss:
  name: penalised_mse
optim:
  name: adam
  lr: 1.0e-3
  backbone_lr: 2.0e-5
  warmup_epochs: 0.5
  schedule: cosine
data:
  batch_size: 16
  min_samples: 640
trainer:
  max_epochs: 8
  precision: 32-true # the head reads differences between features that bfloat16 would round away
