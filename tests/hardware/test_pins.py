"""gpiozero's real lgpio back end, over a fake lgpio."""

import contextlib
import shutil
import sys
from pathlib import Path

import pytest
from gpiozero.pins import local

from handspell.hardware import pins
from handspell.hardware.pins import PinError, Pins

PI_5 = 0xC04170


@pytest.fixture
def lgpio(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[1] / "fakes/lgpio.py", tmp_path)
    for number in (0, 4, 15):
        (tmp_path / f"gpiochip{number}").touch()
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(local, "get_pi_revision", lambda: PI_5)
    monkeypatch.setattr(pins, "DEVICES", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    Pins(17, {}, print).close()
    yield sys.modules["lgpio"]
    del sys.modules["lgpio"], sys.modules["gpiozero.pins.lgpio"]


def test_the_header_is_found_by_label_and_closing_frees_every_line_for_other_processes(lgpio):
    edges = []
    for _ in range(2):
        with contextlib.closing(Pins(17, {"red": 24}, edges.append)) as panel:
            panel.show({"red": True})
            lgpio.drive(17, 0)
            assert panel.pressed and lgpio.levels[24]
            lgpio.drive(17, 1)
        assert not lgpio.owners and not lgpio.chips
    assert edges == [True, False] * 2


def test_lgpios_pipe_stays_out_of_the_working_directory(lgpio, tmp_path):
    assert tmp_path.samefile(".") and not (tmp_path / ".lgd-nfy0").exists()


def test_a_busy_line_is_an_error_that_leaves_nothing_claimed(lgpio):
    lgpio.owners[17] = "another program"
    with pytest.raises(PinError, match="GPIO busy"):
        Pins(17, {"red": 24}, print)
    assert list(lgpio.owners) == [17] and not lgpio.chips


def test_a_gpiozero_that_ignores_the_chip_is_refused(lgpio, monkeypatch):
    monkeypatch.setattr(sys.modules["gpiozero.pins.lgpio"].LGPIOFactory, "chip", 4)
    with pytest.raises(PinError, match="insists on GPIO chip 4"):
        Pins(17, {}, print)


def test_no_access_to_the_header_says_how_to_get_it(lgpio):
    del lgpio.labels[15]
    with pytest.raises(PinError, match="usermod -aG gpio"):
        Pins(17, {}, print)
