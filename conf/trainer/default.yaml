# Arguments of Lightning's Trainer. Null leaves its default; add any other with +trainer.NAME=.
accelerator: auto
devices: 1
num_nodes: 1
strategy: null
precision: auto # bf16-mixed where the hardware has it, else 32-true
deterministic: true
num_sanity_val_steps: 0
log_every_n_steps: 50
max_epochs: null
max_steps: null
max_time: null
check_val_every_n_epoch: null
limit_train_batches: null
limit_val_batches: null
accumulate_grad_batches: null
gradient_clip_val: null
sync_batchnorm: null # needs GPUs
fast_dev_run: null
enable_progress_bar: null # null is a bar in a terminal or notebook, and a line an epoch in a log
