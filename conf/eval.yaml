defaults:
  - common
  - _self_
  - recipe: paper # unused here, but data=demo sets it
  - data: checkpoint
  - split: checkpoint
  - trainer: default
  - logger: csv
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

checkpoint: null
scorers: [] # further checkpoints

data:
  cache_gb: 0 # each file is read once

hydra:
  help:
    header: Evaluate checkpoints on a data set and write a report.
