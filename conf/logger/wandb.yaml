name: wandb
project: gsiqa
entity: null
group: null # a sweep's trials are grouped under its folder's name
tags: null
