"""A 128x64 I2C OLED, through luma.oled: a heading, one large line, and a note."""

import contextlib
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from handspell.errors import HandspellError

if TYPE_CHECKING:
    from PIL.Image import Image

DEVICES = Path("/dev")
SIZE = (128, 64)
_GLYPH_WIDTH, _GLYPH_HEIGHT = 6, 11
_COLUMNS = SIZE[0] // _GLYPH_WIDTH
_NOTE_ROWS = 4
_NO_OPERATION = 0xE3


class DisplayError(HandspellError):
    """The display is absent or has stopped answering."""


@dataclass(frozen=True)
class Screen:
    heading: str = ""
    large: str = ""
    note: str = ""
    link: str = ""
    """Shown as a QR code, with room for a heading of four letters and nothing else."""
    badge: str = ""
    """Dark on light, at the end of the heading's line."""


class Display:
    def __init__(self, driver: str, bus: int, address: int, flip: bool) -> None:
        self._absent = f"No display answers at {address:#04x} on I2C bus {bus}. Check its four wires and its address."
        if not (DEVICES / f"i2c-{bus}").exists():
            raise DisplayError(f"There is no I2C bus {bus}. On a Pi, run install.sh and reboot.")
        from luma.core.error import DevicePermissionError, Error
        from luma.core.interface.serial import i2c
        from luma.oled import device

        self._failures = (Error, OSError)
        try:
            with contextlib.ExitStack() as undo:
                self._serial = i2c(port=bus, address=address)
                undo.callback(self._serial.cleanup)
                # luma keeps every device until exit, even one that fails, so look before making one.
                self._serial.command(_NO_OPERATION)
                self._device = getattr(device, driver)(self._serial, rotate=2 if flip else 0)
                undo.pop_all()
        except DevicePermissionError as error:
            raise DisplayError("Cannot open I2C. Run `sudo usermod -aG i2c $USER` and log in again.") from error
        except self._failures as error:
            raise DisplayError(self._absent) from error

    def show(self, picture: "Image") -> None:
        """Takes about 0.1 s at the bus's default speed."""
        try:
            self._device.display(picture)
        except self._failures as error:
            raise DisplayError(self._absent) from error

    def close(self) -> None:
        with contextlib.suppress(*self._failures):
            self._device.hide()
        self._serial.cleanup()
        self._device.cleanup = lambda: None  # luma would call it at exit, on a bus that is no longer ours.


def pages(note: str) -> list[str]:
    """A long note in parts that each fill the screen."""
    lines = textwrap.wrap(note, _COLUMNS, break_on_hyphens=False)
    return [" ".join(lines[first : first + _NOTE_ROWS]) for first in range(0, len(lines), _NOTE_ROWS)] or [""]


def draw(screen: Screen) -> "Image":
    from PIL import Image

    picture = Image.new("1", SIZE)
    if screen.link:
        picture.paste(1, (0, (SIZE[1] - _GLYPH_HEIGHT) // 2), _line(screen.heading[:4]))
        return _with_code(picture, screen.link)
    picture.paste(1, (0, 0), _line(screen.heading[:_COLUMNS]))
    if screen.badge:
        badge = _line(screen.badge)
        picture.paste(1, (SIZE[0] - badge.width - 2, 0, SIZE[0], _GLYPH_HEIGHT))
        picture.paste(0, (SIZE[0] - badge.width - 1, 0), badge)
    # A long word gets narrower letters, and a very long one shows its end, where the spelling is.
    large = _line(screen.large[-_COLUMNS:])
    width = large.width * min(3, SIZE[0] // large.width)
    picture.paste(1, (0, _GLYPH_HEIGHT - 2), large.resize((width, 3 * _GLYPH_HEIGHT), Image.Resampling.NEAREST))
    rows = 2 if screen.large else _NOTE_ROWS
    for row, line in enumerate(textwrap.wrap(screen.note, _COLUMNS, max_lines=rows, placeholder="...")):
        picture.paste(1, (0, SIZE[1] - (rows - row) * _GLYPH_HEIGHT), _line(line))
    return picture


def _with_code(picture: "Image", link: str) -> "Image":
    """Dark on a lit screen. A link of up to 53 characters gets two pixels a module."""
    import segno
    from PIL import ImageDraw

    code = segno.make_qr(link)
    scale = max(SIZE[1] // len(code.matrix), 1)
    left, top = ((side - scale * len(code.matrix)) // 2 for side in SIZE)
    picture.paste(1, (left - 4 * scale, 0, SIZE[0] - left + 4 * scale, SIZE[1]))
    rows = enumerate(code.matrix_iter(scale, border=0))
    ImageDraw.Draw(picture).point([(left + x, top + y) for y, row in rows for x, dark in enumerate(row) if dark], 0)
    return picture


def _line(text: str) -> "Image":
    from PIL import Image, ImageDraw, ImageFont

    # Pillow's bitmap font is sharp on one-bit pixels. It changed its name in 10.4, and knows only Latin-1.
    font = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
    line = Image.new("1", (max(len(text), 1) * _GLYPH_WIDTH, _GLYPH_HEIGHT))
    ImageDraw.Draw(line).text((0, 0), text.encode("latin-1", "replace").decode("latin-1"), fill=1, font=font)
    return line
