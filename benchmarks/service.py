"""Start-up, idle cost, shutdown and long-run memory of the service. Linux only.

    python benchmarks/service.py [--hours 8] [--fps 10]

The models, espeak-ng and aplay (to ALSA's null device) are real. The camera and the GPIO device are the tests' fakes.
"""

import itertools
import os
import socket
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import click
import numpy as np
from gpiozero import Device

from handspell.appliance.lights import Lights
from handspell.appliance.listeners import Listener
from handspell.appliance.service import Command, Service
from handspell.appliance.settings import load_settings
from handspell.events import Event
from handspell.hardware.camera import Frame
from handspell.media import DEMO_CLIP
from handspell.media.videos import read_frames

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fakes.process import Pi

STARTS = 5
IDLE_SECONDS = 30
SESSION_SECONDS = 600


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def report(name: str, value: float, unit: str, limit: float) -> bool:
    print(f"{name:<44}{value:8.2f} {unit:<12}{value / limit:5.2f} of the limit, {limit:g}", flush=True)
    return value < limit


def time_the_process(folder: Path) -> list[bool]:
    with Pi(folder) as pi, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(folder / "notify"))
        systemd.settimeout(30)
        env = {"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "10000000", "PATH": os.environ["PATH"]}
        starts, stops = [], []
        for run in range(STARTS):
            began = time.monotonic()
            service = pi.start("run", real_reader=True, env=env)
            while systemd.recv(100) != b"READY=1":
                pass
            starts.append(time.monotonic() - began)
            time.sleep(1)
            if run == STARTS - 1:
                before = cpu_seconds(service.pid)
                time.sleep(IDLE_SECONDS)
                idle, resident = (cpu_seconds(service.pid) - before) / IDLE_SECONDS, resident_mb(service.pid)
            began = time.monotonic()
            service.terminate()
            service.wait()
            stops.append(time.monotonic() - began)
        # The worst case: the speaker and the camera are both stuck.
        pi.card.fail("hung")
        (folder / "close_hangs").touch()
        service = pi.start("run", "--always", real_reader=True)
        while not pi.card.players():
            time.sleep(0.05)
        began = time.monotonic()
        service.terminate()
        service.wait()
        stuck = time.monotonic() - began
    return [
        report(f"Process start to ready, median of {STARTS}", statistics.median(starts), "s", 2),
        report("CPU when ready", 100 * idle, "% of a core", 1),
        report("Resident when ready", resident, "MB", 150),
        report(f"SIGTERM to exit, worst of {STARTS}", max(stops), "s", 2),
        report("SIGTERM to exit, camera and speaker stuck", stuck, "s", 2),
    ]


class Replay(Listener):
    """A camera that loops the demo clip as fast as the service reads it, and a listener that counts the words."""

    name = "replay"

    def __init__(self, hours: float, fps: int) -> None:
        self._fps = fps
        demo = read_frames(DEMO_CLIP)
        clip = list({int(seconds * fps): rgb for rgb, seconds in demo}.values())
        self.clip_mb = sum(rgb.nbytes for rgb in clip) / 1e6
        self._pictures = itertools.cycle(clip)
        self._frames = round(hours * 3600 * fps)
        self.service = Service(load_settings().changed("spelling", always=True), make_camera=lambda: self)
        self.count = self.words = self.pin_changes = 0
        self.resident: list[float] = []

    def read(self) -> Frame | None:
        caught_up = threading.Event()
        self.service.call(caught_up.set)
        caught_up.wait(30)
        if self.count % (60 * self._fps) == 0:
            for pin in list(Device.pin_factory.pins.values()):
                self.pin_changes += len(pin.states) - 1
                pin.clear_states()  # A mock pin remembers every change, which a real one does not.
            self.resident.append(resident_mb(os.getpid()) - self.clip_mb)
        self.count += 1
        if self.count % (SESSION_SECONDS * self._fps) == 0:
            self.service.send(Command.STOP)
            self.service.send(Command.START)
        now = time.monotonic()
        return Frame(next(self._pictures), self.count / self._fps, now, now) if self.count <= self._frames else None

    def on_event(self, event: Event) -> None:
        self.words += event.kind == "word"


def replay(hours: float, fps: int) -> list[bool]:
    os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
    source = Replay(hours, fps)
    service = source.service
    service.broadcast.add(source)
    service.broadcast.add(Lights(service.modes.settings, service))
    service.start()
    service.finished.wait()
    service.close()
    if service.error:
        raise service.error
    read = source.count - 1 - service.dropped
    print(f"Replayed {hours:g} hours at {fps} fps: {read:,} frames read, {source.words:,} words")
    print(f"LED changes: {source.pin_changes:,}")
    print("Resident MB, hour by hour:", *(f"{megabytes:.1f}" for megabytes in source.resident[1::60]))
    settled = np.array(source.resident[1:])
    return [
        source.words > 0,
        report("Resident while spelling, at most", settled.max(), "MB", 150),
        report("Range of resident after the first minute", np.ptp(settled), "MB", 5),
    ]


@click.command()
@click.option("--hours", type=click.FloatRange(min=0.05), default=8.0, help="Hours of frames to replay.")
@click.option("--fps", type=click.IntRange(1, 30), default=10, help="Frames in each replayed second.")
def main(hours: float, fps: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDSPELL_HOME"] = home
        Path(home, "settings.toml").write_text('[speech]\ncard = "null"\n')
        sys.exit(0 if all(time_the_process(Path(home)) + replay(hours, fps)) else 1)


if __name__ == "__main__":
    main()
