# Keeps each epoch's checkpoint, under logs/.
every_epoch:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  save_top_k: -1
  save_on_train_epoch_end: true
