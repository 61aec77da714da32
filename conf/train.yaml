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

seed: 0 # starting weights, sample order, crops and dropout
callbacks: {} # any of Lightning's or your own, each a name over its _target_ and arguments
resume: null # a run's last.ckpt
save_minutes: 10 # last.ckpt is saved this often, and after every epoch

model:
  pretrained: true # or a folder of weights, or false
  init: null # a checkpoint to fine-tune, or splatqa for the shipped weights
  labels: unit # as the loss sees them: unit (0 to 1), max (over their maximum) or raw

data:
  labels: null
  root: null
  subset: all # what to train on: all, geometry, color, mix or your own
  batch_size: 8 # over all ranks
  repeats: 1 # samples of each row in an epoch
  min_samples: 0 # in an epoch; a small table is repeated to reach it

optim:
  name: adamw # adam, adamw or sgd (momentum 0.9)
  lr: 1.0e-3
  backbone_lr: null # null is lr
  weight_decay: 0
  warmup_epochs: 0
  schedule: constant # constant, cosine or steps
  cosine_epochs: null # from its top to its bottom; null is all after the warm-up
  decay: null # for steps: the factor
  decay_epochs: null # for steps: a list of epochs, or one number for every so many
  decay_backbone: true # whether the schedule applies to backbones too
  head_only_epochs: 0 # before the backbones start to train
  head_only_name: null # an optimiser of their own for those epochs; the schedule starts after them
  head_only_lr: null # a constant rate of their own, likewise
  averaging: 0 # the decay of Lightning's WeightAveraging; the average is validated and saved
  patience: null # stop after this many validations without a better SRCC

hydra:
  help:
    header: Train a quality model, test it on unseen scenes and write a report.
