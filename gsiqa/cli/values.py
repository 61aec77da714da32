"""Options' values, checked as they are parsed."""

import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from gsiqa.cli.parser import option
from gsiqa.errors import GsiqaError
from gsiqa.io.tables.endings import table_path

MAX_SIDE = 8192


def between(
    kind: type[int] | type[float], low: float, high: float, metavar: str = "N"
) -> frozendict[str, Any]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"{text} is not from {low:,} to {high:,}")
        return value

    return option(metavar, type=number)


def picture_size(text: str) -> tuple[int, int | None]:
    """'1237x822', or a width alone."""
    found = re.fullmatch(r"(\d{1,9})(?:\s*[xX×]\s*(\d{1,9}))?", text.strip())
    if not found or not all(0 < int(side) <= MAX_SIDE for side in found.groups("1")):
        raise ArgumentTypeError(f"{text} is not WIDTH or WIDTHxHEIGHT, of 1 to {MAX_SIDE} pixels")
    return int(found[1]), int(found[2]) if found[2] else None


def expression(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise ArgumentTypeError(f"{text} is not a regular expression: {error}") from None


def assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise ArgumentTypeError(f"{text!r} needs the form NAME=VALUE")
    return name, value


def table_file(text: str) -> Path:
    try:
        return table_path(text)
    except GsiqaError as error:
        raise ArgumentTypeError(str(error).rstrip(".")) from None
