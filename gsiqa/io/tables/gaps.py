"""Moved to `numbers` and `summaries`."""

from gsiqa.io.tables.numbers import holds_numbers, numbers_with_gaps
from gsiqa.io.tables.summaries import names_a_summary

__all__ = ["holds_numbers", "names_a_summary", "numbers_with_gaps"]
