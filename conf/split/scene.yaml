# Tests on a fifth of the scenes.
name: scene
fold: 0 # 0 to 4; each scene is tested in one of them
seed: 0 # of the split alone
val_fraction: 0.125 # of the training scenes
