"""An `arecord` that gives a quiet room in real time, and what a test says into it. It can be unplugged, or hang."""

import os
import sys
from pathlib import Path

SCRIPT = """
import os, pathlib, sys, time
folder = pathlib.Path(__file__).parent
if sys.argv[1:3] != ["-q", "-D"] or " ".join(sys.argv[4:]) != "-t raw -f S16_LE -c 1 -r 16000 -F 20000":
    sys.exit("arecord: unrecognized option")
(folder / "recorder").write_text(str(os.getpid()))
sound = b""
while not (folder / "unplugged").exists():
    if (folder / "speech").exists():
        sound += (folder / "speech").read_bytes()
        (folder / "speech").unlink()
    if not (folder / "deaf").exists():
        os.write(1, sound[:640].ljust(640, bytes(1)))
    sound = sound[640:]
    time.sleep(0.02)
sys.exit("arecord: pcm_read:2272: read error: No such device")
"""


class Microphone:
    """`folder` is on the PATH."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "arecord").write_text(f"#!{sys.executable} -IS{SCRIPT}")
        (folder / "arecord").chmod(0o755)

    def hear(self, samples):
        (self.folder / "next").write_bytes(samples)
        (self.folder / "next").replace(self.folder / "speech")

    def fail(self, how=None):
        """`how` is "unplugged", "deaf", or None to work again."""
        for fault in "unplugged", "deaf":
            (self.folder / fault).unlink(missing_ok=True)
        if how:
            (self.folder / how).touch()

    @property
    def is_on(self):
        noted = self.folder / "recorder"
        return noted.exists() and os.access(Path("/proc", noted.read_text() or "none"), os.F_OK)
