"""The real gpiozero and lgpio, in processes of their own, over a fake GPIO device."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from fakes import wait_for
from fakes.reader import PAUSE

from handspell.appliance.hardware_lock import acquire_hardware

BUTTON, GREEN = 17, "GPIO22"

PRELUDE = """
import os, sys
from fakes.gpio import pose_as_pi
pose_as_pi()
from handspell.hardware.pins import Pins, PinError
"""


def start(pi, script, **env):
    env = os.environ | pi.header.environment | {"PYTHONPATH": str(Path(__file__).parents[1])} | env
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [sys.executable, "-uc", PRELUDE + script]
    process = pi.enter_context(subprocess.Popen(command, env=env, cwd=pi.folder, **pipes))
    pi.callback(process.kill)
    return process


def refusal(pi, setup=""):
    script = f"{setup}\ntry: Pins(17, {{'red': 24}}, print)\nexcept PinError as error: print(error); input()"
    return start(pi, script).stdout.readline()


@pytest.mark.parametrize("env", [{}, {"GPIOZERO_PIN_FACTORY": "lgpio"}])
def test_the_button_works_each_time_the_pins_are_opened_and_closing_frees_them(pi, env):
    script = """
import queue
for _ in range(3):
    edges = queue.SimpleQueue()
    pins = Pins(17, {"red": 24}, edges.put)
    pins.show({"red": True})
    print("open")
    for _ in range(2):
        print(edges.get(timeout=20), pins.pressed)
    pins.close()
    print("closed")
    input()
"""
    process = start(pi, script, **env)
    for _ in range(3):
        assert process.stdout.readline() == "open\n" and pi.leds() == {"GPIO24": True}
        for level, seen in (0, "True True\n"), (1, "False False\n"):
            pi.header.drive(BUTTON, level)
            assert process.stdout.readline() == seen
        assert process.stdout.readline() == "closed\n" and pi.leds() == {"GPIO24": False}
        with pi.header.claim(BUTTON), pi.header.claim(24):
            pass
        process.stdin.write("\n")
    assert process.wait(30) == 0 and not list(pi.folder.glob(".lgd-nfy*"))


def test_the_services_button_works_from_the_start_and_after_each_loan(pi):
    pi.show(PAUSE)
    (Path(os.environ["HANDSPELL_HOME"]) / "settings.toml").write_text("button.hold_seconds = 5")
    service, leds = pi.start("run", "--json"), pi.header.folder / "leds"
    for letter in "ab":
        wait_for(lambda: f"{GREEN} 1" in leds.read_text(), 60)  # The log, as a blink may be over between two looks.
        pi.header.drive(BUTTON, 0)
        wait_for(lambda: (pi.folder / "button").read_text().endswith("down\n"))
        pi.header.drive(BUTTON, 1)
        pi.show(letter)
        assert any(json.loads(line)["text"].endswith(letter) for line in service.stdout)
        pi.show(PAUSE)
        with acquire_hardware() as running, pi.header.claim(BUTTON):
            assert running
            leds.write_text("")


def test_a_busy_line_is_an_error_that_leaves_nothing_claimed(pi):
    with pi.header.claim(BUTTON):
        assert "GPIO busy" in refusal(pi)
        with pi.header.claim(24):
            pass


def test_no_access_to_the_header_says_how_to_get_it(pi):
    (pi.header.folder / "gpiochip15").write_text("")
    assert "usermod -aG gpio" in refusal(pi)


def test_without_lgpio_it_names_the_package(pi):
    assert "apt install python3-lgpio" in refusal(pi, "sys.modules['lgpio'] = None")
