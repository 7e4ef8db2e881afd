import configparser
import re
import shutil
import subprocess
from pathlib import Path

import pytest

UNIT = Path(__file__).parents[2] / "systemd" / "handspell.service"

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@pytest.fixture
def service():
    unit = configparser.ConfigParser()
    unit.read(UNIT)
    return unit["Service"]


@needs_systemd
@pytest.mark.parametrize(("key", "valid"), [("WatchdogSec", True), ("WatchdogSecs", False)])
def test_systemd_knows_every_key(tmp_path, key, valid):
    text = UNIT.read_text().replace("/opt/handspell/current/bin/handspell", "/bin/true")
    (tmp_path / UNIT.name).write_text(text.replace("WatchdogSec", key))
    result = subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", tmp_path / UNIT.name])
    assert (result.returncode == 0) == valid


@needs_systemd
def test_systemd_knows_every_key_of_the_other_units(tmp_path):
    for unit in UNIT.parent.glob("handspell-*"):
        (tmp_path / unit.name).write_text(re.sub(r"(?m)^(Exec\w+=-?)\S+", r"\1/bin/true", unit.read_text()))
    units = list(tmp_path.iterdir())
    assert len(units) == 4
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", *units], check=True)


@needs_systemd
@pytest.mark.parametrize("unit", [UNIT, UNIT.with_name("handspell-helper.service")], ids=lambda unit: unit.stem)
def test_exposure_is_at_most_four(unit):
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=40", unit], check=True)


@pytest.mark.parametrize(
    "key",
    [
        "DeviceAllow",
        "DevicePolicy",
        "IPAddressDeny",
        "MemoryDenyWriteExecute",
        "PrivateDevices",
        "PrivateNetwork",
        "PrivateUsers",
        "ProcSubset",
        "ProtectClock",
        "RestrictSUIDSGID",
        "SupplementaryGroups",
    ],
)
def test_no_setting_that_breaks_a_pi(service, key):
    assert key not in service


def test_sockets_for_notify_udev_and_the_captions_page_are_allowed(service):
    assert {"AF_UNIX", "AF_NETLINK", "AF_INET", "AF_INET6"} <= set(service["RestrictAddressFamilies"].split())
