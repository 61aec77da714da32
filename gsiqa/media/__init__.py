"""Pixels from files and arrays, always as upright 8-bit RGB."""
