"""systemd's notify protocol. Outside systemd it does nothing."""

import contextlib
import math
import os
import socket
import sys
from typing import TextIO


class Notifier:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._ping_seconds = min(int(os.environ.get("WATCHDOG_USEC", 0)) / 4e6, 1) or math.inf
        self._pinged_at = 0.0

    def send(self, message: str) -> None:
        if sys.platform == "linux" and self._address:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)

    def ping(self, now: float) -> None:
        """Call this from the frame loop alone: from a timer it would vouch for a loop that has hung."""
        if now - self._pinged_at >= self._ping_seconds:
            self._pinged_at = now
            self.send("WATCHDOG=1")


def is_service() -> bool:
    return "NOTIFY_SOCKET" in os.environ


def may_reach_journal(stream: TextIO) -> bool:
    if is_service():
        return True
    if "JOURNAL_STREAM" not in os.environ:
        return False
    identity = os.fstat(stream.fileno())
    return os.environ["JOURNAL_STREAM"] == f"{identity.st_dev}:{identity.st_ino}"
