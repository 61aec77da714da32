name: table
labels: ??? # the label table
root: null # where its paths start; null is the table's own folder
pattern: null # a regular expression whose named groups fill columns from the path
sheet: null # of a workbook
higher_is_better: null # null is true for mos, false for dmos
scores: null # further score columns to learn, as in [geometry,color]
columns: # the header of each, where the usual names do not find it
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
