# For eval.py: the checkpoint's own split.
name: null
fold: null
seed: null
