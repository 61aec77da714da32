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
scorers: [] # names from `gsiqa list`, further checkpoints, saved fusions
kind: null # image or video, where a data set has both; by default, what the checkpoints need
frames: null # of each video, for metrics and language models
weights: null # a folder with the metrics' weights
endpoint: null # the server for endpoint:MODEL

data:
  cache_gb: 0 # each file is read once

hydra:
  help:
    header: Evaluate checkpoints and metrics on a data set and write a report.
