defaults:
  - table
  - _self_

name: vbench
root: ???
labels: null # found under the root
