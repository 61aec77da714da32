"""Damaged renders of any splats beside their clean ones, for a teacher to label."""
