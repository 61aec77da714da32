name: gscomp
root: ??? # holds dmos.xlsx and stimuli/
