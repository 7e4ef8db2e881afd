"""A whole box on fake hardware, in this process: the real service between a fake camera, mock pins and a fake aplay."""

import re
import sys
from unittest import mock

from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from fakes import wait_for
from fakes.camera import Sensor
from fakes.reader import ScriptedReader, picture
from fakes.sound import SoundCard
from handspell.appliance.lights import Lights
from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import Settings
from handspell.appliance.status import TICK_SECONDS, Blinker, Mode


class Recorder(Listener):
    def __init__(self):
        self.events, self.statuses = [], []

    def on_event(self, event):
        self.events.append(event)

    def on_status(self, status):
        self.statuses.append(status)


class Box:
    def __init__(self, folder, monkeypatch):
        self.sensor, self.card, self.pins = Sensor(folder / "camera"), SoundCard(folder / "sound"), MockFactory()
        self.reader, self.seen, self.service = ScriptedReader(), Recorder(), None
        monkeypatch.setitem(sys.modules, "picamera2", self.sensor.module())
        monkeypatch.setenv("PATH", self.card.search_path)
        monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
        monkeypatch.setattr(Device, "pin_factory", self.pins)

    def boot(self, settings=None, real_reader=False, always=False, parts=None):
        """`parts` adds listeners to the service, in place of the lights."""
        settings = settings or (Settings().changed("spelling", always=True) if always else Settings())
        self.service = Service(settings, make_reader=None if real_reader else lambda: self.reader)
        if parts:
            parts(self.service)
        else:
            self.service.broadcast.add(Lights(settings, self.service))
        self.service.broadcast.add(self.seen)
        self.service.start()
        wait_for(lambda: self.status.mode is not Mode.STARTING or self.service.finished.is_set())
        if self.service.error:
            raise self.service.error
        return self

    def close(self):
        if self.service:
            self.service.close()

    @property
    def status(self):
        return self.service.status

    def tap(self):
        self.pins.pin(17).drive_low()
        self.pins.pin(17).drive_high()

    def show(self, signs):
        """Holds each sign in front of the camera until the reader has seen it."""
        for sign in signs:
            self.sensor.scene = picture(sign)
            wait_for(lambda sign=sign: self.reader.sign == sign)

    def words(self):
        return [event.text for event in self.seen.events if event.kind == "word"]

    def wait_for_blinks(self, count, pin=24):
        """Counts flashes on the pin between long gaps, as a person would. Meanwhile the lights' ticks are hurried."""
        seen, lit = [], Blinker.lit

        def next_tick(blinker, signals, now):
            seen.append("*" if self.pins.pin(pin).state else ".")
            return lit(blinker, signals, len(seen) * TICK_SECONDS)

        with mock.patch.object(Blinker, "lit", next_tick), mock.patch.object(Lights, "interval", 0.001):
            wait_for(lambda: count in (len(re.findall(r"\*+", x)) for x in re.split(r"\.{12,}", "".join(seen))[1:-1]))

    def wait_for_recovery(self):
        wait_for(lambda: not self.status.faults and not self.pins.pin(24).state)
