"""A board that takes long to load its camera library. The clock is the test's own."""

import threading
import types

import pytest
from fakes import wait_for

from handspell.appliance import capture, hardware_lock
from handspell.appliance.capture import Capture


@pytest.fixture
def clock(monkeypatch):
    clock = types.SimpleNamespace(now=0.0)
    monkeypatch.setattr(capture, "time", types.SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_slow_first_opening_is_no_fault_but_a_camera_that_then_stays_silent_is(clock):
    opening, opened, reading, ended = (threading.Event() for _ in range(4))

    def read():
        reading.set()
        ended.wait(30)

    def open_slowly():
        opening.set()
        opened.wait(30)
        return types.SimpleNamespace(read=read, close=lambda: None)

    camera = Capture(open_slowly, is_file=False, wake=lambda: None)
    camera.start()
    wait_for(opening.is_set)
    clock.now = 35
    assert not camera.fault and not camera.needs_restart and clock.now < hardware_lock.RELEASE_SECONDS
    clock.now = 61
    assert camera.fault and camera.needs_restart
    opened.set()
    wait_for(reading.is_set)
    assert not camera.fault
    clock.now += 9
    assert "does not answer" in camera.fault
    ended.set()
    assert camera.close(30)
