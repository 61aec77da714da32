# @package _global_
# The authors' network and schedule: model/NAME.yaml as it stands.
recipe: paper
