"""The installed service, with fake devices beneath it. Files in its runtime folder work them and show them."""

import sys
import threading
import time
from pathlib import Path

import numpy as np
import smbus2
from fakes.camera import Sensor
from fakes.oled import Oled
from gpiozero import Device

from handspell.cli import main
from handspell.hardware import display
from handspell.media import DEMO_CLIP
from handspell.media.videos import read_frames

HERE = Path("/run/handspell")
sensor, oled = Sensor(HERE / "camera"), Oled()


def follow_files():
    while True:
        time.sleep(0.1)
        np.save(HERE / "next.npy", oled.pixels)
        (HERE / "next.npy").replace(HERE / "oled.npy")
        if Device.pin_factory:
            button = Device.pin_factory.pin(17)
            button.drive_low() if (HERE / "pressed").exists() else button.drive_high()
            with (HERE / "lights").open("a") as lights:
                lights.writelines(f"{pin}\n" for pin in (22, 23, 24) if Device.pin_factory.pin(pin).state)


def sign():
    while True:
        time.sleep(0.1)
        if (HERE / "sign").exists():
            began = time.monotonic()
            for sensor.scene, seconds in read_frames(DEMO_CLIP):
                time.sleep(max(began + 1.5 * seconds - time.monotonic(), 0))
            (HERE / "sign").unlink()


(HERE / "i2c-1").touch()
display.DEVICES, smbus2.SMBus, sys.modules["picamera2"] = HERE, oled.bus, sensor.module()
for work in follow_files, sign:
    threading.Thread(target=work, daemon=True).start()
main(prog_name="handspell")
