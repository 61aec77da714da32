"""The subcommands of `gsiqa`. Each has a `run` that takes its options from `arguments/`."""
