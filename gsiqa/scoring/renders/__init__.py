"""Renders and their references, found where the 3DGS tools leave them."""
