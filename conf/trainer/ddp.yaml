defaults:
  - default
  - _self_

accelerator: gpu
devices: auto # every GPU of the node
strategy: ddp
