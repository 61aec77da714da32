# What train.yaml and eval.yaml share.
output_dir: null # a new folder under runs/

data:
  resize: null # the shorter side, or [height, width]
  background: null # behind transparent pixels; black unless a checkpoint says otherwise
  reader: pyav # or decord
  workers: null # chosen from the cores
  cache_gb: 32

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: ${hydra.job.num}
  job:
    chdir: false
