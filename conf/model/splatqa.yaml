# @package _global_
# There is no paper, so every data set gets this recipe. experiment=tuned_splatqa is the larger one.
recipe: quick
model:
  name: splatqa
network:
  name: splatqa
  backbone: mobilenetv3_large_100.ra_in1k
  tune: false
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
  lr: 3.0e-3
  backbone_lr: 2.0e-5
  warmup_epochs: 0.1
  schedule: cosine
data:
  batch_size: 32
  min_samples: 16000
trainer:
  max_epochs: 2
  precision: 32-true # the head reads differences between features that bfloat16 would round away
