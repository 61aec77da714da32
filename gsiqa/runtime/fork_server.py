"""Imported by the fork server alone, which blocks SIGTERM. What it forks must not."""

import os
import signal

os.register_at_fork(
    after_in_child=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
)
