# Any folder of splats, rendered clean and damaged. The labels are computed, not human scores.
name: splats
root: ???
teacher: null # any scorer; null is a fusion of dists_256 and vmaf, fitted to people's scores
views: 8 # of each scene
copies: 8 # damaged renders of each view
sides: [320, 1152] # bounds on the root of a picture's area, in pixels
damages: null # all kinds, or some, as in [pruning,colours,floaters]
seed: 0
weights: null # a folder with the teacher's pretrained weights, if they are not to be downloaded
