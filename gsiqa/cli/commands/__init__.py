"""The subcommands of `gsiqa`. Each module's `run` is the command, as `cli/parser.py` reads it.

They import the library with `lazy`, so that `--help` answers at once.
"""

COMMANDS = (
    "score",
    "table",
    "shrink",
    "correlate",
    "compare",
    "fuse",
    "codecs",
    "viewpoints",
    "render",
    "compress",
    "join",
    "levels",
    "rate",
    "mos",
    "describe",
    "list",
    "summarize",
    "import-weights",
    "reproduce",
    "sample",
)
