"""lgpio 0.2.2 on a Pi 5 whose header is chip 15, below gpiozero's real lgpio back end."""

import itertools
from pathlib import Path

Path(".lgd-nfy0").touch()  # As the real one does when imported.

SET_PULL_UP, SET_PULL_DOWN, SET_PULL_NONE = 32, 64, 128
RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3
_OUTPUT = 2

labels = {0: "gpio-brcmstb@107d508500", 15: "pinctrl-rp1"}
chips, owners, modes, levels, callbacks = {}, {}, {}, {}, {}
_handles = itertools.count(100)


class error(Exception):
    pass


def gpiochip_open(number):
    if number not in labels:
        raise error("can not open gpiochip")
    handle = next(_handles)
    chips[handle] = number
    return handle


def gpiochip_close(handle):
    del chips[handle]
    for line in [line for line, owner in owners.items() if owner == handle]:
        del owners[line]


def gpio_get_chip_info(handle):
    return [0, 54, f"gpiochip{chips[handle]}", labels[chips[handle]]]


def gpio_claim_input(handle, line, lFlags=0):
    assert labels[chips[handle]] == "pinctrl-rp1", "these lines do not lead to the header"
    if owners.setdefault(line, handle) != handle:
        raise error("GPIO busy")
    modes[line], levels[line] = lFlags, int(bool(lFlags & SET_PULL_UP))


def gpio_claim_output(handle, line):
    gpio_claim_input(handle, line, _OUTPUT)


def gpio_claim_alert(handle, line, edges, lFlags=0):
    gpio_claim_input(handle, line, lFlags)


def gpio_free(handle, line):
    assert owners.pop(line) == handle


def gpio_get_mode(handle, line):
    return modes[line]


def gpio_read(handle, line):
    assert owners[line] == handle
    return levels[line]


def gpio_write(handle, line, level):
    assert owners[line] == handle and modes[line] == _OUTPUT
    levels[line] = level


def gpio_set_debounce_micros(handle, line, micros):
    assert owners[line] == handle and micros <= 50_000, "taps would be swallowed"


class callback:
    def __init__(self, handle, line, edges, function):
        self._line = line
        callbacks[line] = function

    def cancel(self):
        del callbacks[self._line]


def drive(line, level):
    """Not part of lgpio: the world outside changes a line."""
    levels[line] = level
    callbacks[line](15, line, level, 0)
