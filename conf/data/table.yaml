name: table
labels: ???
root: null # the table's own folder
pattern: null
sheet: null
higher_is_better: null # true for mos, false for dmos
scores: null # further score columns to learn, as in [geometry,color]
columns:
  path: null
  mos: null
  dmos: null
  scene: null
  reference: null
  method: null
  subset: null
  view: null
  size_mb: null
  partition: null
  level: null
  geometry_level: null
  color_level: null
  parameter: null
