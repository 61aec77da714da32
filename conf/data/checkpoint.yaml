# For eval.py: the checkpoint's own data. Set these where its files have moved.
name: null
labels: null
root: null
