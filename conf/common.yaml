# What train.yaml and eval.yaml share.
output_dir: null # null is a new folder under runs/; one that is not empty is refused
plugins: [] # Python files of your own, which register networks and the like

data:
  resize: null # the shorter side, or [height, width]
  background: null # behind transparent pixels; null takes the render's own
  reader: pyav # or decord
  workers: null # loader processes for each rank; null is chosen from the cores
  cache_gb: 32 # the cap on decoded data in the cache

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: ${hydra.job.num}
  job:
    chdir: false
