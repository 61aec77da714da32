"""Learned models: their networks, the pixels that they see, and their checkpoints."""
