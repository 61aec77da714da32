"""Columns from paths, by the user's own pattern."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gsiqa.errors import GsiqaError, listing, unknown

GROUPS = ("method", "scene", "dataset", "iteration", "level", "subset", "parameter", "seed")
_FIELD = re.compile(rf"\{{(\w+)\}}|({'|'.join(GROUPS).upper()})|(\*)")


@dataclass(frozen=True)
class PathPattern:
    expression: re.Pattern[str]

    @classmethod
    def of(cls, text: str) -> PathPattern:
        """A regular expression with named groups, or the start of a path, as in METHOD/*/SCENE."""
        try:
            expression = re.compile(text if "(?P<" in text else _from_template(text))
        except re.error as error:
            raise GsiqaError(f"--pattern {text} cannot be used: {error.msg}.") from None
        if not expression.groupindex:
            raise GsiqaError(
                "--pattern needs a name, as in METHOD/SCENE or (?P<scene>[^/]+)_(?P<method>[^/]+)."
            )
        for group in (group for group in expression.groupindex if group not in GROUPS):
            raise unknown("name in --pattern", group, GROUPS)
        return cls(expression)

    def columns(
        self, ids: Sequence[str], root: str, spared: Sequence[bool]
    ) -> list[dict[str, str]]:
        """The pattern may start with the name of the `root` too. `spared` ids need not match."""
        search = self.expression.search
        matches = [search(name) or search(f"{root}/{name}") for name in ids]
        rows = zip(ids, matches, spared, strict=True)
        if missed := [name for name, match, free in rows if not (match or free)]:
            raise GsiqaError(listing("Paths that --pattern does not match", missed))
        found = [match.groupdict("") if match else {} for match in matches]
        for step in (row["iteration"] for row in found if row.get("iteration")):
            if not step.isdecimal():
                raise GsiqaError(f"--pattern takes {step!r} for an iteration, which is no number.")
        return found


def _from_template(text: str) -> str:
    text, parts, done = text.replace("\\", "/").strip("/"), ["^"], 0
    for field in _FIELD.finditer(text):
        name = (field[1] or field[2] or "").lower()
        parts += [
            re.escape(text[done : field.start()]),
            f"(?P<{name}>[^/]+?)" if name else "[^/]*?",
        ]
        done = field.end()
    return "".join([*parts, re.escape(text[done:]), r"(?:/|(?:\.[A-Za-z]\w{1,5})?$)"])
