"""Strict stand-ins for a Raspberry Pi's hardware, which fail as the real parts do."""

import time


def wait_for(condition, seconds=30):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return value


class Clock:
    """Stands in for a module's `time`. It runs as that does, and can be moved on."""

    process_time = time.process_time

    def __init__(self):
        self._ahead = 0.0

    def monotonic(self):
        return time.monotonic() + self._ahead

    def skip(self, seconds):
        self._ahead += seconds
