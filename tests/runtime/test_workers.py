import os
import signal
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
