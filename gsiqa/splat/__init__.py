"""Gaussian splats: their files and cameras, a CPU rasteriser and a codec."""

CODED_SUFFIX = ".gsvq"
"""What `gsiqa compress` writes."""
SPLAT_SUFFIXES = (".ply", ".splat", CODED_SUFFIX)
