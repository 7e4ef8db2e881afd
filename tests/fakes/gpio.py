"""A Pi 5's pins beneath the real gpiozero and lgpio, for other processes. gpiochip.c answers their device calls."""

import contextlib
import fcntl
import functools
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

PI_5 = 0xC04170
CHIPS = {0: "gpio-brcmstb@107d508500", 15: "pinctrl-rp1"}
_BUILD = tempfile.TemporaryDirectory()
_FALLING, _RISING = 2, 1


@functools.cache
def _library():
    library = Path(_BUILD.name, "gpiochip.so")
    subprocess.run(["gcc", "-shared", "-fPIC", Path(__file__).with_name("gpiochip.c"), "-o", library], check=True)
    return library


class Header:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for number, label in CHIPS.items():
            (folder / f"gpiochip{number}").write_text(label)
        (folder / "model").write_text("Raspberry Pi 5 Model B Rev 1.0\0")
        (folder / "leds").touch()
        self.environment = {"LD_PRELOAD": str(_library()), "FAKE_GPIO": str(folder)}

    def drive(self, line, level):
        """Sets an input from outside, with the edge event that the kernel would give."""
        (self.folder / "next").write_text(str(level))
        (self.folder / "next").replace(self.folder / f"level{line}")
        with self._pipe(line) as pipe:
            pipe.write(struct.pack("QII32x", time.monotonic_ns(), _RISING if level else _FALLING, line))

    def leds(self):
        """Whether each pin that was ever set is lit now. A freed pin keeps its level, so as to hide nothing."""
        changes = (line.split() for line in (self.folder / "leds").read_text().splitlines())
        return {pin: state == "1" for pin, state in changes}

    @contextlib.contextmanager
    def claim(self, line):
        """As another program. Raises BlockingIOError if the line has an owner."""
        with self._pipe(line) as pipe:
            fcntl.flock(pipe, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield

    def _pipe(self, line):
        with contextlib.suppress(FileExistsError):
            os.mkfifo(self.folder / f"line{line}")
        return (self.folder / f"line{line}").open("r+b", buffering=0)


def pose_as_pi():
    """In a process that has a Header's environment: shows gpiozero and Handspell its board."""
    from gpiozero.pins import local

    from handspell.hardware import pins

    local.get_pi_revision = lambda: PI_5
    pins.DEVICES = Path(os.environ["FAKE_GPIO"])
    pins.BOARD_MODEL = pins.DEVICES / "model"
