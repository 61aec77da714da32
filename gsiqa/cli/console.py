"""End a command with one message."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gsiqa.errors import GsiqaError, path_suggestion


@contextmanager
def one_message(*expected: type[Exception]) -> Iterator[None]:
    """End with the cause and a failing status, and no traceback."""
    shown: tuple[type[Exception], ...] = (GsiqaError, *expected)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
        sys.stdout.flush()
    except shown as error:
        if os.environ.get("GSIQA_DEBUG"):
            raise
        lost = (
            error.__context__.filename if isinstance(error.__context__, FileNotFoundError) else None
        )
        sys.exit(f"Error: {str(error).strip()}{path_suggestion(Path(lost)) if lost else ''}")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
