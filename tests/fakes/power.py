"""Kills a process as it is about to change a file."""

import itertools
import os
import signal
import sys
import warnings

_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "tempfile.mkstemp", "socket.connect")


def killed_at(step, work):
    """Does the work in a copy of this process. False if it was finished before that step."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        steps = itertools.count()
        sys.addaudithook(lambda event, _: event in _CHANGES and next(steps) == step and signal.raise_signal(9))
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)
