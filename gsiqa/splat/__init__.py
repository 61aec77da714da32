"""Gaussian splats: the representation, a CPU rasteriser and codec-like distortions."""
