"""Run one command and print its seconds and peak megabytes.

A small process of its own, since a child's peak starts at its parent's size.
"""

import os
import subprocess
import sys
import time

UNTIL = (b"Open http://", b"Model:  maniqa")
"""A server, and a run of which only the start is timed."""

if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert child.stdout is not None
    lines, enough = [], False
    for line in child.stdout:
        lines.append(line)
        if enough := line.startswith(UNTIL):
            child.terminate()
            break
    _, status, usage = os.wait4(child.pid, 0)
    if status and not enough:
        sys.exit(b"".join(lines).decode())
    print(time.perf_counter() - start, usage.ru_maxrss / 1e3)
