"""Word videos with a poster of a hand, or a bystander, beside the signer: python benchmarks/room.py DATA"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import click
import cv2
import numpy as np

from handspell import Reader
from handspell.clips.replay import replay
from handspell.dataset import Recording, listed_clips
from handspell.events import transcript
from handspell.media.frames import resize
from handspell.media.photos import load_photo
from handspell.media.videos import read_frames

Frame = tuple[np.ndarray, float]
Neighbour = Callable[[float], np.ndarray]  # a square picture for each time

FPS = 30
SECONDS_BEFORE, SECONDS_AFTER = 2, 1
WALL = 170
NOISE = 3  # standard deviation, in levels of 255
# Sources whose photos are filled by the hand, and letters that it is raised for.
POSTER_SOURCES, POSTER_LETTERS = ("p01", "p07", "p13", "p20", "p25"), "BLVWYAD"
POSTER_SHARES = (0.4, 0.6, 0.8)  # of the wall's side


def word_clips(data: Path) -> list[Recording]:
    """Of the dictionary, only the rows that the decoder is fitted on."""
    fitting = [clip for clip in listed_clips(data / "dictionary") if clip.signer == "d01"][::2]
    return [clip for clip in listed_clips(data) + fitting if clip.kind == "word"]


def poster(data: Path, number: int, side: int) -> Neighbour:
    source, letter, share = (each[number % len(each)] for each in (POSTER_SOURCES, POSTER_LETTERS, POSTER_SHARES))
    photo = load_photo(min((data / "photos" / source / letter).iterdir()))
    scale = share * side / max(photo.shape)
    photo = cv2.resize(photo, None, None, scale, scale, cv2.INTER_AREA)
    wall = np.full((side, side, 3), WALL, np.uint8)
    top, left = (side - photo.shape[0]) // 3, (side - photo.shape[1]) // 2
    wall[top : top + photo.shape[0], left : left + photo.shape[1]] = photo
    return lambda seconds: wall


@cache
def talker(path: Path) -> list[np.ndarray]:
    def square(rgb: np.ndarray) -> np.ndarray:
        height, width = rgb.shape[:2]
        left = (width - height) * 2 // 3  # Those who are not in the middle are right of it.
        return resize(rgb[:, left : left + height], (360, 360)).copy()

    return [square(rgb) for rgb, _ in islice(read_frames(path), 6 * FPS)]


def bystander(data: Path, number: int, side: int) -> Neighbour:
    talks = [clip.path for clip in listed_clips(data) if clip.kind == "negative" and "talk" in clip.path.name]
    pictures = talker(talks[number % len(talks)])
    there_and_back = pictures + pictures[::-1]
    return lambda seconds: resize(
        there_and_back[(17 * number + round(seconds * FPS)) % len(there_and_back)], (side,) * 2
    )


CONDITIONS = {"poster": poster, "bystander": bystander}


@cache
def grains(shape: tuple[int, ...]) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    return [(NOISE * random.standard_normal(shape, np.float32)).round().astype(np.int8) for _ in range(5)]


def room(frames: list[Frame], neighbour: Neighbour, number: int) -> Iterator[Frame]:
    """By turns the neighbour is left or right, and the signer waits in their first frame or appears from nowhere."""
    first, end = frames[0][0], SECONDS_BEFORE + frames[-1][1]
    empty = np.full_like(first, WALL)
    signer = [(first if number // 2 % 2 else empty, tick / FPS) for tick in range(SECONDS_BEFORE * FPS)]
    signer += [(rgb, SECONDS_BEFORE + seconds) for rgb, seconds in frames]
    signer += [(empty, end + (tick + 1) / FPS) for tick in range(SECONDS_AFTER * FPS)]
    for tick, (rgb, seconds) in enumerate(signer):
        beside = neighbour(seconds)
        spare = len(rgb) - len(beside)
        beside = cv2.copyMakeBorder(beside, spare // 2, spare - spare // 2, 0, 0, cv2.BORDER_CONSTANT, value=[WALL] * 3)
        picture = cv2.hconcat([beside, rgb] if number % 2 else [rgb, beside])
        noise = grains(picture.shape)
        yield cv2.add(picture, noise[tick % len(noise)], dtype=cv2.CV_8U), seconds


def said(reader: Reader, frames: Iterable[Frame]) -> list[str]:
    return transcript(replay(reader, frames)).split()


def outcome(words: list[str], spelled: str) -> str:
    """The pause in a dictionary's entry of two words may be read as a space or not."""
    if "".join(words) == spelled.replace(" ", ""):
        return "right"
    return "wrong" if set(words) - set(spelled.split()) else "unsaid"


class Tally:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, condition: str, clip: Recording, words: list[str]) -> None:
        self._counts[condition][result := outcome(words, clip.text)] += 1
        if result != "right":
            click.echo(f"{clip.signer} {clip.text!r}, {condition}: {' '.join(words)!r}", err=True)

    def report(self) -> None:
        for name, count in self._counts.items():
            click.echo(
                f"{name:<16}of {count.total()} words that are right when clean, {count['right']} stay right;"
                f" a wrong word is said for {count['wrong']}"
            )


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(1), default=1, help="Take every Nth clip.")
def main(data: Path, every: int) -> None:
    reader, tally = Reader(), Tally()
    for number, clip in enumerate(word_clips(data)[::every]):
        frames = list(read_frames(clip.path))
        if outcome(said(reader, frames), clip.text) != "right":
            continue
        for name, neighbour in CONDITIONS.items():
            beside = neighbour(data, number, min(frames[0][0].shape[:2]))
            tally.add(name, clip, said(reader, room(frames, beside, number)))
    tally.report()


if __name__ == "__main__":
    main()
