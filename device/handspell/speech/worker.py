"""A speech model in a process of its own, whose loading, memory and crashes are not the service's."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from handspell.errors import HandspellError

# One thread for numpy. glibc would keep the largest buffer that was ever freed, and so the longest sentence's.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "1000000", "MALLOC_ARENA_MAX": "1"}


class WorkerError(HandspellError):
    """The process has ended."""


class Worker:
    """Runs a module that calls `serve`. One thread may send while another receives."""

    def __init__(self, module: str, *arguments: str) -> None:
        self._cause = "it crashed, or ran out of memory."
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # A traceback could quote what was said.
                env=os.environ | _ENVIRONMENT,
            )
        except OSError as error:
            raise WorkerError(f"it cannot start: {error.strerror}.") from error

    def send(self, message: object) -> None:
        """If the process has ended, `receive` says why."""
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        try:
            message = pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise WorkerError(self._cause) from None
        if isinstance(message, WorkerError):
            raise message
        return message

    def give_up(self) -> None:
        """From any thread, for one that hangs."""
        self._cause = "it did not answer in time."
        self.process.kill()

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass


def serve(work: Callable[[Iterator[Any]], Iterator[object]]) -> None:
    """In the process: `work` turns the messages that come into answers. They end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to act on.
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # So that nothing a library prints is taken for an answer.
        try:
            for answer in work(_messages()):
                pickle.dump(answer, answers)
                answers.flush()
        except (HandspellError, ImportError) as error:
            pickle.dump(WorkerError(str(error)), answers)


def _messages() -> Iterator[Any]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as source:
        while True:
            yield pickle.load(source)
