# @package _global_
# A starting recipe for a network of your own. model.name is the name that it is registered under.
recipe: own
model:
  name: ???
network:
  name: ${model.name}
sampler:
  name: crops
  size: 224
  eval_crops: 8
loss:
  name: mse
trainer:
  max_epochs: 10
