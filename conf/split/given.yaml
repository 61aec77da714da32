# By the table's partition column.
name: given
seed: 0
val_fraction: 0.125
