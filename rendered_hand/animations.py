"""`python -m rendered_hand.animations` redraws the manual's animations, from what `Reader` makes of the hand."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from handspell import Reader
from handspell.appliance.oled import screen_for
from handspell.appliance.status import Mode, Status
from handspell.events import Event, Word, transcript
from handspell.hardware import display
from handspell.media.drawing import annotated

from .performance import Performance

# For each file: what the hand does, what must be read, and the width in pixels.
ANIMATIONS = {
    "reading": (Performance("hello jazz 24", 2.5), "hello jazz 24", 360),
    "end": (Performance("hi mom", lower_between_words=False), "hi mom", 240),
    "double": (Performance("anna"), "anna", 240),
    "wipe": (Performance("car<t"), "cat", 240),
}
DISPLAYS = {
    "unsure": Status(Mode.SPELLING, ("watching",), word="helo", unsure=True, alternatives=("hello",), offered=True),
    "numbers": Status(Mode.SPELLING, ("hand seen",), digits=True, partial="206"),
}
_FPS, _SHOWN_EVERY = 30, 2
_LAST_FRAME_MS = 1200
_CROP = (80, 50, 560, 440)
_STRIP_HEIGHT = 90
_STRIP, _SAID, _PARTIAL = (16, 22, 24), (245, 245, 240), (110, 226, 205)


def captioned(picture: Image.Image, said: str, partial: str) -> Image.Image:
    page = ImageOps.expand(picture, (0, 0, 0, _STRIP_HEIGHT), _STRIP)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(56)
    left, middle = 24, page.height - _STRIP_HEIGHT / 2
    pen.text((left, middle), said, _SAID, font, "lm")
    if partial:
        pen.text((left + pen.textlength(said and f"{said} ", font), middle), f"{partial}_", _PARTIAL, font, "lm")
    return page


def read(performance: Performance, expected: str) -> Iterator[Image.Image]:
    reader, partial = Reader(), ""
    events: list[Event] = []
    for number, (rgb, seconds) in enumerate(performance.frames(_FPS)):
        for event in reader.feed(rgb, seconds):
            events.append(event)
            partial = "" if isinstance(event, Word) else event.text
        if number % _SHOWN_EVERY == 0:
            picture = Image.fromarray(annotated(rgb, reader.hand, "", "")).crop(_CROP)
            yield captioned(picture, transcript(events), partial)
    if transcript(events) != expected:
        raise SystemExit(f"{expected!r} was read as {transcript(events)!r}")


def redraw(images: Path) -> None:
    for name, (performance, expected, width) in ANIMATIONS.items():
        first, *rest = (ImageOps.contain(frame, (width, width)) for frame in read(performance, expected))
        durations = [1000 * _SHOWN_EVERY // _FPS] * len(rest) + [_LAST_FRAME_MS]
        first.save(images / f"{name}.webp", save_all=True, append_images=rest, duration=durations, quality=70)
    for name, status in DISPLAYS.items():
        screen = ImageOps.expand(display.draw(screen_for(status)), 4)
        ImageOps.scale(screen, 2, Image.Resampling.NEAREST).save(images / f"{name}.png")


if __name__ == "__main__":
    redraw(Path(__file__).parents[1] / "docs/images")
