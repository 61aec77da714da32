defaults:
  - table
  - _self_

name: ieval15k
root: ???
labels: null # found under the root
