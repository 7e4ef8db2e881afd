"""The real `handspell` command in a process of its own, on fake hardware that several such processes share.

In the folder $FAKE_PI, `leds` logs each change of an LED, and `sign` holds what the camera sees.
"""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from fakes.sound import SoundCard


class Pi(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.card = folder, SoundCard(folder / "sound")
        (folder / "leds").touch()
        self.show("\0")

    def start(self, *arguments, real_reader=False, env=(), **options):
        environment = {
            **os.environ,
            "PATH": self.card.search_path,
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "GPIOZERO_PIN_FACTORY": "mock",
            "FAKE_PI": str(self.folder),
            "FAKE_READER": "" if real_reader else "1",
            **dict(env),
        }
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "fakes.process", *arguments]
        process = self.enter_context(subprocess.Popen(command, env=environment, text=True, **options))
        self.callback(process.kill)
        return process

    def show(self, sign):
        (self.folder / "next").write_text(sign)
        (self.folder / "next").replace(self.folder / "sign")

    def leds(self):
        """Whether each pin that was ever set is lit now."""
        changes = (line.split() for line in (self.folder / "leds").read_text().splitlines())
        return {pin: state == "1" for pin, state in changes}


def _run_on_fakes(folder):
    import fcntl
    import threading

    from gpiozero import Device
    from gpiozero.pins.mock import MockFactory, MockPin

    from fakes.camera import Sensor
    from fakes.reader import ScriptedReader, picture
    from handspell.appliance.service import Service
    from handspell.cli import main

    class SharedPin(MockPin):
        """Like a real line, it has one owner at a time. It keeps its level when closed, so as to hide nothing."""

        claim = None

        def _set_function(self, value):
            if value == "output" and not self.claim:
                claim = (folder / self.info.name).open("w")
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.claim = claim
            super()._set_function(value)

        def _set_state(self, value):
            super()._set_state(value)
            with (folder / "leds").open("a") as log:
                log.write(f"{self.info.name} {int(value)}\n")

        def close(self):
            super().close()
            if self.claim:
                self.claim = self.claim.close()

    class SharedSensor(Sensor):
        scene = property(lambda _: picture((folder / "sign").read_text()), lambda *_: None)
        close_hangs = property(lambda _: (folder / "close_hangs").exists(), lambda *_: None)

    def freeze():
        (folder / "frozen").touch()
        threading.Event().wait()

    Device.pin_factory = MockFactory(pin_class=SharedPin)
    sys.modules["picamera2"] = SharedSensor(folder / "camera").module()
    if os.environ["FAKE_READER"]:
        Service._default_reader = lambda _: ScriptedReader(freeze)
    main(prog_name="handspell")


if __name__ == "__main__":
    _run_on_fakes(Path(os.environ["FAKE_PI"]))
