"""The commands. Hydra stops here: everything below gets plain values."""
