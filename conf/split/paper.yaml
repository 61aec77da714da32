name: paper
fold: 0
seed: 0
val_fraction: 0.125
