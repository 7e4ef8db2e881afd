"""The real helper, with a folder for its root, a private bus for NetworkManager, and programs that only take notes."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from fakes import Clock, wait_for
from handspell.system import client, helper, network
from handspell.system.machine import Places

OPEN, WPA2, ENTERPRISE, WPA3 = 0, 0x188, 0x288, 0x488
SYSTEM_PYTHON = "/usr/bin/python3"
_BUS = """<busconfig><listen>unix:path={}</listen><auth>EXTERNAL</auth><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_PROGRAM = """#!/bin/sh
cd "${0%/*}" || exit 2
case "${0##*/} $1" in
    "systemctl show") if [ -e updating ]; then echo active; else echo inactive; fi && exit ;;
    "systemctl start") : >updating ;;
    "iw dev") if [ -e guest ]; then echo "Station 02:00:00:00:01:00"; fi && exit ;;
esac
echo "${0##*/} $*" >>ran
"""


class Air(contextlib.ExitStack):
    """The networks in range, and what NetworkManager has saved."""

    def __init__(self):
        super().__init__()
        has_mock = (
            Path(SYSTEM_PYTHON).exists() and not subprocess.run([SYSTEM_PYTHON, "-c", "import dbusmock"]).returncode
        )
        if not (has_mock and shutil.which("dbus-daemon")):
            pytest.skip("dbus-daemon and python3-dbusmock are not installed")
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        (folder / "bus.conf").write_text(_BUS.format(folder / "bus"))
        self.address = f"unix:path={folder / 'bus'}"
        self._start("dbus-daemon", "--nofork", "--print-address", f"--config-file={folder / 'bus.conf'}").readline()
        template = Path(__file__).with_name("network_manager.py")
        self._start(SYSTEM_PYTHON, "-B", "-m", "dbusmock", "--template", template, "--logfile", os.devnull)
        self._bus, self._lock = self.enter_context(open_dbus_connection(self.address)), threading.Lock()
        owner = DBusAddress("/org/freedesktop/DBus", "org.freedesktop.DBus", "org.freedesktop.DBus")
        wait_for(lambda: self._send(owner, "NameHasOwner", "s", "org.freedesktop.NetworkManager")[0])
        self.call("AddWiFiDevice", "ssi", "wlan0", "wlan0", 30)

    def _start(self, *command):
        environment = {"PATH": os.environ["PATH"], "DBUS_SYSTEM_BUS_ADDRESS": self.address}
        process = self.enter_context(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
        self.callback(process.kill)
        return process.stdout

    def _send(self, to, method, signature=None, *arguments):
        with self._lock:
            return unwrap_msg(
                self._bus.send_and_get_reply(new_method_call(to, method, signature, arguments), timeout=30)
            )

    def call(self, *message):
        mock = DBusAddress("/org/freedesktop", "org.freedesktop.NetworkManager", "org.freedesktop.DBus.Mock")
        return self._send(mock, *message)

    def add(self, name, password, methods=WPA2):
        self.call("AddNetwork", "ssu", name, password, methods)

    def set_password(self, name, password):
        self.call("SetPassword", "sv", name, ("s", password) if password else ("b", False))

    def __getitem__(self, fact):
        """`on` is the name and password in use, `saved` those on the card, and `count` all profiles."""
        return json.loads(self.call("Describe")[0])[fact]


class _Time(Clock):
    def sleep(self, seconds):
        self.skip(seconds)


class Appliance(contextlib.ExitStack):
    """Its network moves only at `tick`."""

    def __init__(self, folder, monkeypatch, air):
        super().__init__()
        self.air, self.places, self.programs, self.clock = air, Places(folder / "root"), folder / "programs", _Time()
        air.call("StartAfresh")
        for path in ("boot/firmware", "dev", "etc", "var/lib/handspell-helper", "opt/handspell/current"):
            (self.places.root / path).mkdir(parents=True)
        self.programs.mkdir()
        for name in ("chvt", "hostnamectl", "iw", "journalctl", "maintain", "sync", "systemctl"):
            (self.programs / name).write_text(_PROGRAM)
            (self.programs / name).chmod(0o755)
        (self.places.release / "maintain").write_text(f'#!/bin/sh\nexec "{self.programs}/maintain" "$@"\n')
        (self.places.release / "maintain").chmod(0o755)
        (self.programs / "ran").touch()
        monkeypatch.setenv("PATH", f"{self.programs}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", air.address)
        monkeypatch.setattr(network, "time", self.clock)
        # At once, so that nothing is run after the test has given the real programs back.
        monkeypatch.setattr(helper, "_after_answering", helper.run)
        monkeypatch.setattr(client, "SOCKET", Path(self.enter_context(tempfile.TemporaryDirectory()), "helper"))
        self._boots, self._serving = 0, self.enter_context(contextlib.ExitStack())
        self.boot()

    def boot(self):
        self._serving.close()
        self._boots += 1
        self.write("proc/sys/kernel/random/boot_id", f"boot-{self._boots}\n")
        (self.programs / "updating").unlink(missing_ok=True)
        self.air.call("PowerCycle")
        self.helper = helper.Helper(self.places)
        self.keeper = self.helper.keeper
        client.SOCKET.unlink(missing_ok=True)
        listening = self._serving.enter_context(socket.create_server(str(client.SOCKET), family=socket.AF_UNIX))
        thread = threading.Thread(target=self.helper.serve, args=(listening,), daemon=True)
        thread.start()
        self._serving.callback(thread.join)
        self._serving.callback(listening.shutdown, socket.SHUT_RDWR)
        self.tick()

    def tick(self, after=0):
        self.clock.skip(after)
        self.keeper.tick()
        return self.keeper.now

    def write(self, path, text):
        (path := self.places.root / path).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    @property
    def hotspot(self):
        return [self.helper.identity.now.name, self.helper.identity.now.password]

    @property
    def ran(self):
        return [line for line in (self.programs / "ran").read_text().splitlines() if line != "sync "]


@pytest.fixture(scope="session")
def air():
    with Air() as air:
        yield air


@pytest.fixture
def appliance(tmp_path, monkeypatch, air):
    with Appliance(tmp_path, monkeypatch, air) as appliance:
        yield appliance
