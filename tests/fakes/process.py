"""The real `handspell` command in a process of its own, on fake hardware that several such processes share.

In the folder $FAKE_PI, `sign` holds what the camera sees, and `button` logs each edge that reached the service.
"""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from fakes.gpio import Header, pose_as_pi
from fakes.sound import SoundCard


class Pi(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.card = folder, SoundCard(folder / "sound")
        self.header = Header(folder / "gpio")
        self.leds = self.header.leds
        (folder / "button").touch()
        self.show("\0")

    def start(self, *arguments, real_reader=False, env=(), **options):
        environment = {
            **os.environ,
            "PATH": self.card.search_path,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")])),
            **self.header.environment,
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


def _run_on_fakes(folder):
    import threading

    from fakes.camera import Sensor
    from fakes.reader import ScriptedReader, picture
    from handspell.appliance.service import Service
    from handspell.cli import main

    class SharedSensor(Sensor):
        scene = property(lambda _: picture((folder / "sign").read_text()), lambda *_: None)
        close_hangs = property(lambda _: (folder / "close_hangs").exists(), lambda *_: None)

    def freeze():
        (folder / "frozen").touch()
        threading.Event().wait()

    def logged_button(service, down, button=Service.button):
        button(service, down)
        with (folder / "button").open("a") as log:
            log.write("down\n" if down else "up\n")

    pose_as_pi()
    Service.button = logged_button
    sys.modules["picamera2"] = SharedSensor(folder / "camera").module()
    if os.environ["FAKE_READER"]:
        Service._default_reader = lambda _: ScriptedReader(freeze)
    main(prog_name="handspell")


if __name__ == "__main__":
    _run_on_fakes(Path(os.environ["FAKE_PI"]))
