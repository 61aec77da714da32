"""Several metrics as one: scaled on calibration rows, then combined. No torch is imported."""

from gsiqa.analysis.fusion.formula import Fusion, read_fusion, write_fusion

__all__ = ["Fusion", "read_fusion", "write_fusion"]
