"""What the board says about its own power, heat and disk."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

THERMAL = Path("/sys/class/thermal/thermal_zone0/temp")
KERNEL_ARGUMENTS = Path("/proc/cmdline")
LOW_DISK_BYTES = 1_000_000
_THROTTLE_BITS = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")


def temperature() -> float | None:
    """In degrees Celsius, or None where there is no sensor."""
    try:
        return int(THERMAL.read_text()) / 1000
    except (OSError, ValueError):
        return None


def throttling() -> tuple[list[str], list[str]] | None:
    """What slows a Pi now, and what has since boot. None where vcgencmd does not answer."""
    try:
        answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, timeout=3).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    if not (found := re.match(r"throttled=(0x[0-9a-fA-F]+)", answer)):
        return None
    bits = int(found[1], 16)
    now, since_boot = ([name for i, name in enumerate(_THROTTLE_BITS) if bits >> (i + at) & 1] for at in (0, 16))
    return now, since_boot


def disk_problem(folder: Path) -> str | None:
    """Why nothing can be saved in `folder`, found without writing to the SD card."""
    try:
        place = next((place for place in (folder, *folder.absolute().parents) if place.exists()), folder)
        free = shutil.disk_usage(place).free
        read_only = sys.platform != "win32" and os.statvfs(place).f_flag & os.ST_RDONLY
    except OSError as error:
        return f"Cannot reach {folder}: {error.strerror}. Check the SD card."
    if read_only:
        return f"The disk is read-only, so nothing can be saved in {folder}. Reboot, and if it stays, replace the card."
    if free < LOW_DISK_BYTES:
        return f"The disk is full, so nothing can be saved in {folder}. Free some space."
    return None


def forgets_at_reboot() -> bool:
    """raspi-config's overlay file system accepts writes, and keeps them only in RAM."""
    return KERNEL_ARGUMENTS.exists() and "overlayroot=tmpfs" in KERNEL_ARGUMENTS.read_text()
