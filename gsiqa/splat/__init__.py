"""Gaussian splats: their files and cameras, a CPU rasteriser and a codec."""
