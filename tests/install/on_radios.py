"""The steps of scripts/check-wifi, inside its machine. Of three simulated radios, one each is a router and a phone."""

import re
import subprocess
import sys
import termios
import time
from pathlib import Path

from handspell.system import actions, client
from handspell.system.client import SOCKET, ask

NAME, PASSWORD = 'Ann\'s "net" $(id); é', ' it\'s "$(id)" \\n;# '
PROFILES = Path("/etc/NetworkManager/system-connections")
BOOT = re.search(r"handspell_boot=(\d)", Path("/proc/cmdline").read_text())
assert BOOT, "Run scripts/check-wifi instead."


def run(*command, on=None):
    prefix = ["ip", "netns", "exec", on] if on else []
    return subprocess.run([*prefix, *command], check=True, stdout=subprocess.PIPE, text=True).stdout


def eventually(condition):
    deadline = time.monotonic() + 150
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.5)
    return value


def step(text):
    print(f"== {text} ({time.monotonic():.0f}s)", flush=True)


def lay_out():
    run("modprobe", "mac80211_hwsim", "radios=3")
    for number, (place, address) in enumerate([("router", "192.168.77.1/24"), ("phone", "10.42.0.5/24")], 1):
        run("ip", "netns", "add", place)
        run("iw", "phy", f"phy{number}", "set", "netns", "name", place)
        run("ip", "address", "add", address, "dev", f"wlan{number}", on=place)


def start_router():
    settings = f"ssid2={NAME.encode().hex()} channel=6 interface=wlan1 wpa=2 wpa_key_mgmt=WPA-PSK rsn_pairwise=CCMP"
    Path("/run/hostapd.conf").write_text("\n".join([*settings.split(), f"wpa_passphrase={PASSWORD}\n"]))
    run("hostapd", "-B", "/run/hostapd.conf", on="router")
    run("dnsmasq", "--port=0", "--no-ping", "--dhcp-range=192.168.77.20,192.168.77.20", "--leasefile-ro", on="router")


def box():
    return ask(actions.Describe())


def settled(mode):
    return eventually(lambda: (now := box()).network.mode == mode and now)


def announced(host, on, own_address):
    return run(sys.executable, "/check/mdns.py", host, own_address, on=on).strip()


def phone_reaches_hotspot():
    now = settled("hotspot")
    Path("/run/phone.conf").write_text(f'network={{\nssid="{now.hotspot_name}"\npsk="{now.hotspot_password}"\n}}\n')
    command = ["ip", "netns", "exec", "phone", "wpa_supplicant", "-qq", "-i", "wlan2", "-c", "/run/phone.conf"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as phone:
        try:
            eventually(lambda: announced(now.host, "phone", "10.42.0.5") == "10.42.0.1")
        finally:
            phone.terminate()
    return now


def first_boot():
    step("a new box opens a hotspot, which a phone joins, and where it answers to a name of its own")
    now = phone_reaches_hotspot()
    assert now.host == f"{now.hotspot_name}.local"
    assert [(each.name, each.security) for each in now.network.nearby] == [(NAME, "wpa2")], now.network
    step("a wrong password brings the hotspot back, and is not saved")
    ask(actions.Join(NAME, "not the password"))
    assert "Check the password" in phone_reaches_hotspot().network.problem
    assert not list(PROFILES.iterdir())
    step("the power goes while the right one is being tried")
    ask(actions.Join(NAME, PASSWORD))
    eventually(lambda: "Handspell trial" in run("nmcli", "connection", "show", "--active"))


def second_boot():
    step("it is a hotspot again")
    phone_reaches_hotspot()
    step("it joins a network with quotes and $() in its name and password, and the power goes at once")
    ask(actions.Join(NAME, PASSWORD))
    assert settled("wifi").network.name == NAME


def third_boot():
    step("it joins that network by itself, and its name leads to the new address")
    now = settled("wifi")
    eventually(lambda: announced(now.host, "router", "192.168.77.1") == "192.168.77.20")
    step("a wrong password for it leaves the right one")
    ask(actions.Join(NAME, "not the password"))
    assert settled("wifi").network.problem and len(list(PROFILES.iterdir())) == 1
    step("it becomes a hotspot when asked")
    ask(actions.StayHotspot())
    phone_reaches_hotspot()
    step("erasing leaves no network, on the card or in the journal, and a new password")
    ask(actions.Erase())
    eventually(lambda: '"erasing":false' in Path("/var/lib/handspell-helper/identity.json").read_text())
    assert not list(PROFILES.iterdir()) and "Ann's" not in run("journalctl", "--all", "--no-pager")
    settled("none")
    assert phone_reaches_hotspot().hotspot_password != now.hotspot_password


if sys.argv[1] == "lay_out":
    lay_out()
    start_router()
    sys.exit()

client.PATIENCE_SECONDS = 300  # An emulated helper is slow to start.
eventually(SOCKET.exists)
[first_boot, second_boot, third_boot][int(BOOT[1]) - 1]()
print("Cutting the power.", flush=True)
termios.tcdrain(sys.stdout)
Path("/proc/sysrq-trigger").write_text("b")
