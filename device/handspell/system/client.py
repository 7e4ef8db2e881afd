"""Asks the helper, through the socket that systemd keeps for it."""

import contextlib
import socket
import sys
from pathlib import Path
from typing import IO

import msgspec

from handspell.system.actions import Action, Description, HelperError

SOCKET = Path("/run/handspell-helper.sock")
PATIENCE_SECONDS = 25
ABSENT = "Only a box that was made from the image, or with `install.sh --appliance`, can do that."


class _Answer(msgspec.Struct):
    description: Description | None = None
    error: str = ""


def is_appliance() -> bool:
    return SOCKET.exists()


def ask(action: Action, file: IO[bytes] | None = None) -> Description:
    if sys.platform == "win32" or not is_appliance():
        raise HelperError(ABSENT)
    try:
        with socket.socket(socket.AF_UNIX) as channel:
            channel.settimeout(PATIENCE_SECONDS)
            channel.connect(str(SOCKET))
            # A refusal can come before all is sent.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                channel.sendall(msgspec.json.encode(action) + b"\n")
                while file and (chunk := file.read(1 << 18)):
                    channel.sendall(chunk)
            with channel.makefile("rb") as lines:
                answer = msgspec.json.decode(lines.readline(), type=_Answer)
    except (OSError, msgspec.DecodeError) as error:
        raise HelperError("The box's helper does not answer. Try again, or unplug the box and plug it in.") from error
    if not answer.description:
        raise HelperError(answer.error)
    return answer.description
