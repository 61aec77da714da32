# @package _global_
# Small enough for minutes on two cores. recipes/quick/NAME.yaml is laid over the model and sets
# this key, so a model that has no such file is still reported as what it is.
recipe: paper
