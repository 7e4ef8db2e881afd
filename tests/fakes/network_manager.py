"""A template for python-dbusmock: its NetworkManager, taught about passwords, unsaved profiles and power cuts.

The system's Python runs this. scripts/check-wifi has the real NetworkManager, on simulated radios.
"""

import itertools
import json

import dbus
import dbusmock
from dbusmock.templates import networkmanager as stock
from dbusmock.templates.networkmanager import *  # noqa: F403 (dbusmock takes its methods from this module's names)

RADIO = "/org/freedesktop/NetworkManager/Devices/wlan0"
ACTIVE = "/org/freedesktop/NetworkManager/ActiveConnection"
SECURITY = "802-11-wireless-security"
numbers = itertools.count(1)
passwords, profiles, saved = {}, {}, {}
now = {"profile": None, "activation": None, "on_move": lambda: None, "on_save": lambda: None}


def load(mock, parameters):
    stock.load(mock, parameters)
    manager, settings = dbusmock.get_object(stock.MANAGER_OBJ), dbusmock.get_object(stock.SETTINGS_OBJ)
    now["mock"] = mock
    manager.activate_connection = lambda _, profile, device, point: activate(str(profile))
    settings.add = add
    settings.AddMethod(stock.SETTINGS_IFACE, "AddConnectionUnsaved", "a{sa{sv}}", "o", "ret = self.add(args[0])")


def name_of(settings):
    return bytes(settings["802-11-wireless"]["ssid"]).decode()


def brief(settings):
    return [name_of(settings), settings.get(SECURITY, {}).get("psk", "")]


def add(settings):
    path = f"{stock.SETTINGS_OBJ}/{next(numbers)}"
    methods = [
        ("GetSettings", "", "a{sa{sv}}", "ret = self.read()"),
        ("Update", "a{sa{sv}}", "", "self.update(args[0])"),
        ("Delete", "", "", "self.delete()"),
    ]
    now["mock"].AddObject(path, stock.CSETTINGS_IFACE, {}, methods)
    profile, profiles[path] = dbusmock.get_object(path), settings
    profile.read = lambda: {part: values for part, values in profiles[path].items() if part != SECURITY}
    profile.update = lambda new: (profiles.update({path: new}), saved.update({path: new}), now["on_save"]())
    profile.delete = lambda: (delete(path), autoconnect())
    list_profiles()
    return path


def delete(path):
    del profiles[path]
    saved.pop(path, None)
    now["on_save"]()
    now["mock"].RemoveObject(path)
    list_profiles()
    if now["profile"] == path:
        disconnect()


def list_profiles():
    listing = dbus.Array(profiles, signature="o")
    dbusmock.get_object(stock.SETTINGS_OBJ).Set(stock.SETTINGS_IFACE, "Connections", listing)


def disconnect():
    if now["activation"]:
        now["mock"].RemoveObject(now["activation"])
    now.update(profile=None, activation=None)
    now["mock"].SetDeviceDisconnected(RADIO)
    now["on_move"]()


def activate(path):
    """As the real one does, it leaves the last network first, and drops an activation that has failed."""
    settings, activation = profiles[path], f"{ACTIVE}/{next(numbers)}"
    disconnect()
    is_hotspot = settings["802-11-wireless"]["mode"] == "ap"
    if is_hotspot or passwords.get(name_of(settings)) == settings.get(SECURITY, {}).get("psk", ""):
        facts = {"Connection": dbus.ObjectPath(path), "State": dbus.UInt32(2)}
        now["mock"].AddObject(activation, stock.ACTIVE_CONNECTION_IFACE, facts, [])
        now["mock"].SetDeviceActive(RADIO, activation)
        now.update(profile=path, activation=activation)
        now["on_move"]()
    return activation


def autoconnect():
    for path, settings in profiles.items():
        if not now["profile"] and settings["connection"]["autoconnect"]:
            activate(path)


@dbus.service.method(dbusmock.MOCK_IFACE, in_signature="ssu")
def AddNetwork(self, name, password, methods):
    passwords[str(name)] = str(password)
    self.AddAccessPoint(RADIO, f"point{next(numbers)}", name, "00:11:22:33:44:55", 2, 2412, 54000, 70, methods)


@dbus.service.method(dbusmock.MOCK_IFACE, in_signature="sv")
def SetPassword(self, name, password):
    """Nobody stays on a network whose password has changed. With False, the network is switched off."""
    passwords[str(name)] = password
    if now["profile"] and name_of(profiles[now["profile"]]) == name:
        disconnect()
    autoconnect()


@dbus.service.method(dbusmock.MOCK_IFACE)
def PowerCycle(self):
    disconnect()
    for path in profiles.keys() - saved.keys():
        delete(path)
    autoconnect()


@dbus.service.method(dbusmock.MOCK_IFACE, in_signature="x")
def SetLastScan(self, milliseconds):
    dbusmock.get_object(RADIO).props[stock.WIRELESS_DEVICE_IFACE]["LastScan"] = dbus.Int64(milliseconds)


@dbus.service.method(dbusmock.MOCK_IFACE)
def StartAfresh(self):
    self.SetLastScan(1000)
    for path in list(profiles):
        delete(path)
    for point in list(dbusmock.get_object(RADIO).access_points):
        self.RemoveAccessPoint(RADIO, point)
    passwords.clear()


@dbus.service.method(dbusmock.MOCK_IFACE, out_signature="s")
def Describe(self):
    active = profiles.get(now["profile"])
    return json.dumps({"on": active and brief(active), "saved": [*map(brief, saved.values())], "count": len(profiles)})
