import os
import signal
import subprocess
import sys
import time

import pytest

from gsiqa.errors import GsiqaError
from gsiqa.runtime.workers import in_workers


def signalled(item):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.05)
    return item


def unreadable(item):
    if item == 2:
        raise GsiqaError("Cannot read 2.png.")
    return item


@pytest.mark.skipif(not hasattr(signal, "sigwaitinfo"), reason="cannot tell who sent a signal")
def test_workers_outlive_a_sigterm_that_is_not_their_parents():
    assert list(in_workers(signalled, range(4), workers=2)) == [0, 1, 2, 3]


def test_bad_input_in_a_worker_arrives_as_its_one_message():
    with pytest.raises(GsiqaError, match=r"^Cannot read 2\.png\.$"):
        list(in_workers(unreadable, range(4), workers=2))


RUN = """
import os, signal, sys, time
from gsiqa.runtime.workers import in_workers

def pid(item):
    return os.getpid(), os.getppid()

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: None)
    loaded = in_workers(pid, range(99), 2)
    family = {*next(loaded), *next(loaded)}
    print(*family, flush=True)
    input()
    time.sleep(0.2)
    print(*{each for _ in range(20) for each in next(loaded)}, flush=True)
    time.sleep(99)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="no fork server")
def test_workers_and_their_server_outlive_a_schedulers_signal_but_not_a_killed_run(tmp_path):
    (script := tmp_path / "run.py").write_text(RUN)
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
        "start_new_session": True,
    }
    with subprocess.Popen([sys.executable, script], **pipes) as run:
        family = set(run.stdout.readline().split())
        os.killpg(run.pid, signal.SIGTERM)  # as a scheduler does
        print(file=run.stdin, flush=True)
        later = set(run.stdout.readline().split())
        run.kill()
        # They all hold the pipe, so it ends only when the last of them has.
        run.communicate(timeout=60)
    assert len(family) == 3 and later == family
