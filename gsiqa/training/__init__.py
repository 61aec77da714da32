"""Training on Lightning: one module and one data module for every model."""
