import sys
import types

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from handspell.hardware import pins
from handspell.hardware.pins import PinError, Pins

LGPIO = """
import pathlib
pathlib.Path(".lgd-nfy0").touch()
class error(Exception): pass
labels = {}
def gpiochip_open(number):
    if number not in labels:
        raise error("can not open gpiochip")
    return 100 + number
def gpio_get_chip_info(handle): return [0, 54, f"gpiochip{handle - 100}", labels[handle - 100]]
def gpiochip_close(handle): pass
"""


@pytest.fixture
def pi5(tmp_path, monkeypatch):
    """Gives the module of gpiozero's lgpio back end, over chips 0, 4 and 15, and an lgpio not yet imported."""
    (tmp_path / "lgpio.py").write_text(LGPIO.replace("{}", '{0: "gpio-brcmstb", 15: "pinctrl-rp1"}'))
    for number in (0, 4, 15):
        (tmp_path / f"gpiochip{number}").touch()
    backend = types.SimpleNamespace(LGPIOFactory=lambda chip: types.SimpleNamespace(chip=chip))
    monkeypatch.setitem(sys.modules, "gpiozero.pins.lgpio", backend)
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(pins, "DEVICES", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield backend
    sys.modules.pop("lgpio", None)
    pins._lgpio_factory.cache_clear()


def test_the_chip_is_found_by_label_and_lgpios_pipe_stays_out_of_the_working_directory(pi5, tmp_path):
    assert pins.pin_factory().chip == 15
    assert tmp_path.samefile(".") and not (tmp_path / ".lgd-nfy0").exists()


def test_a_gpiozero_that_ignores_the_chip_is_refused(pi5):
    pi5.LGPIOFactory = lambda chip: types.SimpleNamespace(chip=4, close=lambda: None)
    with pytest.raises(PinError, match="insists on GPIO chip 4"):
        pins.pin_factory()


def test_no_access_to_the_header_says_how_to_get_it(pi5, tmp_path):
    (tmp_path / "gpiochip15").unlink()
    with pytest.raises(PinError, match="usermod -aG gpio"):
        pins.pin_factory()


def test_edges_are_reported_and_closing_darkens_and_frees_the_pins(monkeypatch):
    factory = MockFactory()
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    monkeypatch.setattr(Device, "pin_factory", factory)
    edges = []
    for _ in range(2):
        panel = Pins(17, {"red": 24}, edges.append)
        panel.show({"red": True})
        factory.pin(17).drive_low()
        assert panel.pressed and factory.pin(24).state
        factory.pin(17).drive_high()
        panel.close()
        assert not factory.pin(24).state
    assert edges == [True, False] * 2
