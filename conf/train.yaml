defaults:
  - common
  - _self_
  - recipe: paper
  - data: demo
  - split: scene
  - trainer: default
  - logger: csv
  - callbacks: null
  - model: maniqa
  - optional recipes: ${recipe}/${model}
  - optional experiment: null
  - optional sweep: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
callbacks: {} # any of Lightning's or your own, each a name over its _target_ and arguments
resume: null
save_minutes: 10 # last.ckpt is saved this often, and after every epoch

model:
  pretrained: true # or a folder of weights, or false
  init: null # a checkpoint to fine-tune, or splatqa for the shipped weights
  labels: unit # as the loss sees them: unit (0 to 1), max (over their maximum) or raw

data:
  labels: null
  root: null
  subset: all
  batch_size: 8 # over all ranks
  repeats: 1 # samples of each row in an epoch
  min_samples: 0 # in an epoch; a small table is repeated to reach it

optim:
  name: adamw
  lr: 1.0e-3
  backbone_lr: null
  weight_decay: 0
  warmup_epochs: 0
  schedule: constant
  cosine_epochs: null
  decay: null
  decay_epochs: null
  decay_backbone: true
  head_only_epochs: 0
  head_only_name: null
  head_only_lr: null
  averaging: 0
  patience: null

hydra:
  help:
    header: Train a quality model, test it on unseen scenes and write a report.
