early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: val_srcc
  mode: max
  patience: 3
  min_delta: 0.0
  check_finite: false # an SRCC is undefined while all scores are equal
