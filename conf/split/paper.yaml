# Tests on a fifth of each scene's rows, as 3DGS-IEval-15K does. This flatters a model.
name: paper
fold: 0
seed: 0
val_fraction: 0.125
