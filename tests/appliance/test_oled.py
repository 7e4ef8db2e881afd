import numpy as np
import pytest
import smbus2
from fakes import wait_for
from fakes.oled import Oled
from fakes.reader import DARK, PAUSE

from handspell.appliance.oled import OledListener
from handspell.appliance.settings import DisplaySettings
from handspell.hardware import display
from handspell.hardware.display import Screen, draw


@pytest.fixture
def oled(box, tmp_path, monkeypatch):
    oled = Oled()
    (tmp_path / "i2c-1").touch()
    monkeypatch.setattr(display, "DEVICES", tmp_path)
    monkeypatch.setattr(smbus2, "SMBus", oled.bus)
    monkeypatch.setattr(OledListener, "interval", 0.1)
    return oled


def wait_for_screen(oled, *lines, badge=""):
    expected = np.array(draw(Screen(*lines, badge=badge)))
    wait_for(lambda: oled.on and (oled.pixels == expected).all())


def test_it_shows_letters_words_and_hints_and_is_let_go_when_suspended(box, oled):
    box.boot(always=True).service.broadcast.add(OledListener(DisplaySettings()))
    box.show("hi")
    wait_for_screen(oled, "hand seen", "hi_")
    box.show(PAUSE + DARK)
    wait_for_screen(oled, "watching", "hi", "too dark")
    assert box.service.suspend(30) and not oled.on and oled.open_buses == 0


def test_it_shows_number_mode_clear_of_the_heading(box, oled):
    box.boot().service.broadcast.add(OledListener(DisplaySettings()))
    box.service.call(box.service.modes.switch_digits)
    box.show("24")
    wait_for_screen(oled, "hand seen", "24_", badge="numbers")
    badge = np.array(draw(Screen(badge="numbers")))
    assert badge.any() and not (badge & np.array(draw(Screen("hand seen", "88_")))).any()


def test_it_is_optional_and_is_found_when_plugged_in(box, oled, monkeypatch):
    oled.plugged_in = False
    box.boot().service.broadcast.add(OledListener(DisplaySettings()))
    assert box.service.broadcast.wait_until_read(30) and not box.status.faults
    oled.plugged_in = True
    wait_for_screen(oled, "ready", "", "tap to spell")
    assert oled.open_buses == 1
    monkeypatch.setattr("handspell.appliance.oled.BLANK_SECONDS", 0)
    wait_for_screen(oled)


def test_each_line_is_drawn_and_a_long_word_shows_its_end():
    heading, large, note = (np.array(draw(Screen(**{part: "mw"}))) for part in ("heading", "large", "note"))
    assert 0 < heading.sum() == note.sum() < large.sum() and not (heading & large).any()
    assert draw(Screen(large="a" * 99 + "b")) != draw(Screen(large="a" * 99 + "c"))
    assert np.array(draw(Screen("é" * 99, "日本", "ж " * 99))).any()
