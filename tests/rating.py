"""Run `gsiqa rate` as a user does, and vote without a browser."""

import re
import subprocess
import sys
from contextlib import contextmanager

from gsiqa.study.rating.server import KEY_HEADER


@contextmanager
def serving(*arguments, port=0):
    """Gives the page's address. The server ends by a kill, as in a crash."""
    start = [sys.executable, "-c", "from gsiqa.cli.main import main; main()", "rate"]
    command = [*start, *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(m[0] for line in process.stdout if (m := re.search(r"http://\S+", line)))
        finally:
            process.kill()


def key_of(page):
    return {KEY_HEADER: re.search(r'name="page-key" content="(\w+)"', page)[1]}


def ballot(rater, state, vote):
    facts = {"seconds": 1.0, "fits": True, "dropped_frames": 0, "scripted": True}
    return {"rater": rater, "item": state["item"], "vote": vote, **facts}
