"""Compression methods by size and quality."""
