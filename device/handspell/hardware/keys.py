"""Single keys from the terminal, as they are typed."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

type ReadKeys = Callable[[float], str | None]
"""Waits up to so many seconds for keys, leaving out arrow and function keys. None if the terminal is gone."""

if sys.platform == "win32":
    import msvcrt

    @contextlib.contextmanager
    def single_keys() -> Iterator[ReadKeys | None]:
        def read(seconds: float) -> str:
            deadline = time.monotonic() + seconds
            while not msvcrt.kbhit():
                if time.monotonic() >= deadline:
                    return ""
                time.sleep(0.02)
            if (key := msvcrt.getwch()) not in "\0\xe0":
                return key
            msvcrt.getwch()  # The second half of an arrow or function key.
            return ""

        yield read if sys.stdin and sys.stdin.isatty() else None

else:
    import select
    import termios
    import tty

    @contextlib.contextmanager
    def single_keys() -> Iterator[ReadKeys | None]:
        """None unless stdin is a terminal with us in its foreground. The terminal is restored afterwards."""
        try:
            descriptor = sys.stdin.fileno()
            ours = os.tcgetpgrp(descriptor) == os.getpgrp()
        except (AttributeError, OSError, ValueError):
            ours = False
        if not ours:
            yield None
            return

        def read(seconds: float) -> str | None:
            if not select.select([descriptor], [], [], seconds)[0]:
                return ""
            typed = os.read(descriptor, 64)
            # Arrow and function keys arrive as Escape and some letters.
            return typed.decode(errors="ignore").partition("\x1b")[0] if typed else None

        before = tty.setcbreak(descriptor)
        try:
            yield read
        finally:
            with contextlib.suppress(termios.error):  # The terminal may have gone.
                termios.tcsetattr(descriptor, termios.TCSANOW, before)
