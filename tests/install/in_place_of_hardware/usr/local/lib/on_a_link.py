"""The mock NetworkManager, which here also moves the container's address, and keeps its saved profiles on the disk."""

import json
import subprocess
from pathlib import Path

import dbus
import network_manager as mock
from network_manager import *  # noqa: F403 (dbusmock takes its methods from this module's names)

SAVED = Path("/etc/NetworkManager/saved.json")
ADDRESSES = {"ap": "10.42.0.1/24", "infrastructure": "192.168.77.20/24"}


def changed():
    subprocess.run(["ip", "-4", "address", "flush", "wlan0"], check=True)
    if settings := mock.profiles.get(mock.now["profile"]):
        subprocess.run(["ip", "address", "add", ADDRESSES[settings["802-11-wireless"]["mode"]], "dev", "wlan0"])


def on_the_disk():
    SAVED.with_suffix(".new").write_text(json.dumps([*map(mock.brief, mock.saved.values())]))
    SAVED.with_suffix(".new").replace(SAVED)


def load(manager, parameters):
    subprocess.run(["ip", "link", "set", "wlan0", "up"], check=True)
    mock.load(manager, parameters)
    mock.now.update(on_move=changed, on_save=on_the_disk)
    # dbusmock adds a template's methods only after this function.
    for name in ("AddAccessPoint", "SetDeviceActive", "SetDeviceDisconnected"):
        setattr(manager, name, getattr(mock.stock, name).__get__(manager))
    mock.stock.AddWiFiDevice(manager, "wlan0", "wlan0", 30)
    mock.SetLastScan(manager, 1000)
    mock.AddNetwork(manager, *json.loads(Path("/etc/router.json").read_text()), 0x188)
    for name, password in json.loads(SAVED.read_text()) if SAVED.exists() else ():
        settings = {
            "connection": {"id": name, "autoconnect": True},
            "802-11-wireless": {"ssid": dbus.ByteArray(name.encode()), "mode": "infrastructure"},
            mock.SECURITY: {"psk": password},
        }
        mock.saved[mock.add(settings)] = settings
    mock.autoconnect()
