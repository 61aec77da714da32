"""`make bench`: our own paths against the machine's limit and against peers from PyPI."""
