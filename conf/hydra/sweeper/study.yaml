# The ranges cover both recipes. On the command line, a value fixes a key and a range replaces one.
_target_: hydra_plugins.gsiqa_optuna.StudySweeper
n_trials: 20
n_jobs: 1 # trials handed to the launcher at a time
seed: 0
spaces: # by network
  maniqa:
    optim.lr: tag(log, interval(3e-6, 5e-4))
    optim.backbone_lr: tag(log, interval(1e-6, 2e-4))
    optim.weight_decay: tag(log, interval(1e-6, 1e-3))
    network.residual_scale: interval(0.1, 1)
  hyperiqa:
    optim.lr: tag(log, interval(2e-5, 1e-3))
    optim.backbone_lr: tag(log, interval(5e-6, 1e-3))
    optim.weight_decay: tag(log, interval(1e-5, 1e-2))
  fastvqa: &video
    optim.lr: tag(log, interval(1e-4, 3e-3))
    optim.backbone_lr: tag(log, interval(1e-5, 5e-4))
    optim.weight_decay: tag(log, interval(1e-3, 1e-1))
    loss.rank_weight: interval(0, 1)
  dover: *video
