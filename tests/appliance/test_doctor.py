import json

import pytest
from click.testing import CliRunner

from handspell.appliance import checks
from handspell.appliance.checks import Helper, run_checks
from handspell.appliance.settings import Settings
from handspell.cli import main
from handspell.hardware import board


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.setattr(checks, "CAMERA_FRAMES", 4)
    monkeypatch.setattr(checks, "LIGHT_SECONDS", 0)
    monkeypatch.setattr(checks, "PRESS_SECONDS", 0)
    monkeypatch.setattr(board, "THERMAL", tmp_path / "temp")
    monkeypatch.setattr(board, "KERNEL_ARGUMENTS", tmp_path / "cmdline")


def examine(helper=None):
    return {check.name: f"{check.result}: {check.message}" for check in run_checks(Settings(), helper)}


def test_a_sound_box_passes_and_nothing_is_asked_without_a_terminal(box):
    result = CliRunner().invoke(main, ["doctor"])
    assert result.exit_code == 0 and "?" not in result.output
    assert "imx708, 640x360" in result.output and len(box.card.sounds()) == 1
    assert all(any(state.state for state in box.pins.pin(pin).states) for pin in (22, 23, 24))


def test_missing_parts_fail_each_with_its_fix(box):
    box.sensor.plugged_in = False
    box.card.fail("missing")
    result = CliRunner().invoke(main, ["doctor", "--json"])
    found = {check["name"]: check for check in map(json.loads, result.stdout.splitlines())}
    assert result.exit_code == 1
    assert {name for name, check in found.items() if check["result"] == "failed"} == {"camera", "speaker"}
    assert "Plug one in" in found["camera"]["message"] and "aplay -l" in found["speaker"]["message"]


def test_a_dark_room_bad_settings_and_a_forgetful_disk(box, home):
    box.sensor.scene //= 10
    board.KERNEL_ARGUMENTS.write_text("overlayroot=tmpfs console=tty1")
    (home / "settings.toml").write_text("[speech]\nrate = 1")
    found = examine()
    assert found["light"].startswith("warning: Too dark")
    assert found["settings"].startswith("failed") and "80 to 450" in found["settings"]
    assert found["storage"].startswith("warning") and "raspi-config" in found["storage"]


def test_someone_at_the_box_confirms_lights_sound_and_button(box):
    found = examine(helper=Helper(tell=lambda _: box.tap(), confirm=lambda question: "yellow" not in question))
    assert found["button"].startswith("ok: Pressed") and found["speaker"].startswith("ok")
    assert found["lights"].startswith("failed") and "GPIO 23" in found["lights"]
    found = examine(helper=Helper(tell=lambda _: None, confirm=lambda question: "speaker" not in question))
    assert found["button"].startswith("failed: No press") and "alsamixer" in found["speaker"]


def test_a_stuck_button(box):
    found = examine(helper=Helper(tell=print, confirm=lambda _: box.pins.pin(17).drive_low() or True))
    assert found["button"].startswith("failed: GPIO 17 reads as pressed")


@pytest.mark.parametrize(
    ("bits", "millidegrees", "power", "heat"),
    [
        ("0x0", 48200, "ok", "ok: 48 C"),
        ("0x50000", 48200, "warning: The voltage has dipped", "ok"),
        ("0x50005", 48200, "failed: The voltage is too low", "ok"),
        ("0x80008", 83000, "warning: The board has been slowed (soft temperature limit)", "warning: 83 C"),
    ],
)
def test_power_and_heat(box, bits, millidegrees, power, heat):
    vcgencmd = box.card.folder / "vcgencmd"
    vcgencmd.write_text(f'#!/bin/sh\n[ "$1" = get_throttled ] && echo throttled={bits}')
    vcgencmd.chmod(0o755)
    board.THERMAL.write_text(f"{millidegrees}\n")
    found = examine()
    assert found["power"].startswith(power) and found["heat"].startswith(heat)
