"""Plays rendered scenes to a Reader."""

from rendered_hand import POSES, draw

from handspell import Reader
from handspell.events import transcript


def events_of(frames, **options):
    reader = Reader(**options)
    return [event for rgb, seconds in frames for event in reader.feed(rgb, seconds)] + reader.finish()


def read(frames, **options):
    return transcript(events_of(frames, **options))


def held(*shapes_and_seconds, fps=30):
    """Each shape follows the last with no frames between them."""
    pictures = [draw(POSES[shape]) for shape, seconds in shapes_and_seconds for _ in range(round(seconds * fps))]
    return [(picture, number / fps) for number, picture in enumerate(pictures)]
