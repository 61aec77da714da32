"""argparse, with a suggestion for a mistyped command, option or choice."""

import re
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any, NoReturn

from gsiqa.errors import suggestion


class SuggestingParser(ArgumentParser):
    _typed: Sequence[str] = ()

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._typed = args or ()
        found, left = super().parse_known_args(args, namespace)
        if left:
            # Here, and not in the parent, which does not know this command's options.
            self.error(f"unrecognized arguments: {' '.join(left)}")
        return found, left

    def error(self, message: str) -> NoReturn:
        options = [name for action in self._actions for name in action.option_strings]
        typed = (word.partition("=")[0] for word in self._typed if word.startswith("--"))
        hints = [suggestion(word, options) for word in typed if word not in options]
        if wrong := re.search(r"invalid choice: '(.*?)'.* \(choose from (.*)\)", message):
            hints = [suggestion(wrong[1], wrong[2].replace("'", "").split(", "))]
        super().error(f"{message}.{''.join(hints)}")
