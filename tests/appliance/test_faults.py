"""Each fault is counted in blinks on the red LED's pin, and mends with no command from anyone."""

import os
import threading

import pytest
from fakes import wait_for
from fakes.reader import PAUSE
from gpiozero import LED

from handspell.appliance import button, capture
from handspell.appliance.service import Service
from handspell.appliance.settings import Settings, load_settings
from handspell.appliance.speech import voice_for
from handspell.appliance.status import Mode
from handspell.errors import ModelError
from handspell.hardware import speaker
from handspell.hardware.camera import CameraError


def spell_and_hear(box, word):
    box.show(word + PAUSE)
    wait_for(lambda: voice_for(Settings().speech).wav(word) in box.card.sounds())


def test_no_camera_at_boot(box):
    box.sensor.plugged_in = False
    box.boot().wait_for_blinks(2)
    assert "No camera" in box.status.faults["camera"]
    wait_for(lambda: box.status.lights == ("camera",))  # It says so first.
    box.sensor.plugged_in = True
    box.wait_for_recovery()
    box.tap()
    spell_and_hear(box, "ok")


@pytest.mark.parametrize(("part", "broken"), [("stalled", True), ("plugged_in", False)])
def test_the_camera_hangs_or_vanishes_in_mid_word(box, part, broken):
    box.boot(always=True).show("he")
    setattr(box.sensor, part, broken)
    box.wait_for_blinks(2)
    box.sensor.scene = box.sensor.scene * 0
    setattr(box.sensor, part, not broken)
    box.wait_for_recovery()
    spell_and_hear(box, "ok")
    assert wait_for(box.words) == ["ok"]


@pytest.mark.parametrize("close_hangs", [True, False])
def test_a_camera_that_stays_dead_ends_the_process_for_a_restart(box, monkeypatch, home, close_hangs):
    monkeypatch.setenv("NOTIFY_SOCKET", str(home / "notify"))
    box.boot(always=True).show("a")
    box.sensor.close_hangs, box.sensor.stalled = close_hangs, True
    monkeypatch.setattr(capture, "SILENT_SECONDS", 0.3)
    wait_for(lambda: "camera" in box.status.lights)
    monkeypatch.setattr(capture, "GIVE_UP_SECONDS", 1.0)
    assert box.service.finished.wait(30) and isinstance(box.service.error, CameraError)


@pytest.mark.parametrize("how", ["missing", "hung"])
def test_the_speaker_is_missing_or_never_returns(box, monkeypatch, how):
    monkeypatch.setattr(speaker, "GRACE_SECONDS", 0.5)
    box.card.fail(how)
    box.boot(always=True).show("hi" + PAUSE)
    box.wait_for_blinks(3)
    assert box.words() == ["hi"]
    monkeypatch.setattr(speaker, "GRACE_SECONDS", 30)
    box.service.speech.cut_off()
    box.card.fail(None)
    box.wait_for_recovery()
    spell_and_hear(box, "ok")


def test_a_bouncing_button_is_one_tap(box, monkeypatch):
    monkeypatch.setattr(button, "QUIET_SECONDS", 0.5)  # This thread may be held up between two bounces.
    box.boot(Settings().changed("button", hold_seconds=5))
    for _ in range(10):
        box.tap()
    spell_and_hear(box, "ok")
    modes = [status.mode for status in box.seen.statuses]
    assert set(modes[modes.index(Mode.SPELLING) :]) == {Mode.SPELLING}


def test_a_stuck_button_does_not_stop_hands_free_spelling(box, monkeypatch):
    monkeypatch.setattr(button, "STUCK_SECONDS", 0.9)
    box.boot(always=True).pins.pin(17).drive_low()
    box.wait_for_blinks(4)
    spell_and_hear(box, "ok")
    box.pins.pin(17).drive_high()
    box.wait_for_recovery()
    assert box.status.mode is Mode.SPELLING


def test_pins_held_by_another_program_are_claimed_once_free(box):
    with LED(23):
        box.boot()
        wait_for(lambda: "GPIO" in box.status.faults.get("button", ""))
    wait_for(lambda: not box.status.faults and box.pins.pin(22).state)


@pytest.mark.parametrize(("free_blocks", "flags", "cause"), [(0, 0, "full"), (10**6, os.ST_RDONLY, "read-only")])
def test_a_full_or_read_only_disk(box, monkeypatch, free_blocks, flags, cause):
    disk = os.statvfs_result((4096, 4096, 10**7, free_blocks, free_blocks, 9, 9, 9, flags, 255))
    with monkeypatch.context() as patch:
        patch.setattr(os, "statvfs", lambda _: disk)
        box.boot(always=True)
        spell_and_hear(box, "ok")
        box.wait_for_blinks(6)
        assert cause in box.status.faults["disk"]
    box.wait_for_recovery()


def test_settings_cut_short_by_an_editor_show_on_the_users_own_pins(box, home):
    (home / "settings.toml").write_text('[spelling]\nalways = true\n[lights]\nred = 5\n[mqtt]\nhost = "bro')
    box.boot(load_settings())
    spell_and_hear(box, "ok")
    box.wait_for_blinks(5, pin=5)
    assert "line 6" in box.status.faults["settings"]


def test_a_damaged_model(box, monkeypatch):
    mended = threading.Event()

    def load(_):
        if not mended.is_set():
            raise ModelError("letters.tflite is damaged")
        return box.reader

    monkeypatch.setattr(Service, "_default_reader", load)
    box.boot(real_reader=True, always=True).wait_for_blinks(7)
    assert not box.card.sounds()
    mended.set()
    spell_and_hear(box, "ok")
