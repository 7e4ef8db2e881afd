"""Stands in for apt's lgpio where there are no pins. Like the real one, it makes a pipe as it is imported."""

import contextlib
import os
from pathlib import Path

with contextlib.suppress(FileExistsError):
    os.mkfifo(Path(os.environ.get("LG_WD", "."), ".lgd-nfy0"))


class error(Exception):
    pass


def gpiochip_open(gpiochip):
    raise error("can not open gpiochip")
