"""Run one command and print its seconds and peak megabytes.

A small process of its own, since a child's peak starts at its parent's size.
"""

import os
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert child.stdout is not None
    lines, serving = [], False
    for line in child.stdout:
        lines.append(line)
        if serving := line.startswith(b"Open http://"):
            child.terminate()
            break
    _, status, usage = os.wait4(child.pid, 0)
    if status and not serving:
        sys.exit(b"".join(lines).decode())
    print(time.perf_counter() - start, usage.ru_maxrss / 1e3)
