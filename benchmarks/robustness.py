"""Character error on the word videos, as recorded and spoiled in several ways: python benchmarks/robustness.py DATA"""

from pathlib import Path

import click
import cv2

from handspell import Reader
from handspell.dataset import listed_clips
from handspell.evaluation.report import character_error
from handspell.events import transcript
from handspell.media.videos import read_frames

# Each gives the picture for a frame's number, or None to drop it.
CONDITIONS = {
    "as recorded": lambda rgb, number: rgb,
    "mirrored": lambda rgb, number: cv2.flip(rgb, 1),
    "10 fps": lambda rgb, number: None if number % 3 else rgb,
    "30% brightness": lambda rgb, number: cv2.convertScaleAbs(rgb, alpha=0.3),
    "half size": lambda rgb, number: cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "2 frames in 23 dropped": lambda rgb, number: None if number % 23 > 20 else rgb,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    runs = {name: (Reader(), spoil, []) for name, spoil in CONDITIONS.items()}
    runs["literal"] = (Reader(literal=True), CONDITIONS["as recorded"], [])
    for clip in (clip for clip in listed_clips(data) if clip.kind == "word"):
        frames = list(read_frames(clip.path))
        for reader, spoil, pairs in runs.values():
            seen = ((spoil(rgb, number), seconds) for number, (rgb, seconds) in enumerate(frames))
            events = [event for rgb, seconds in seen if rgb is not None for event in reader.feed(rgb, seconds)]
            pairs.append((clip.text, transcript(events + reader.finish())))
    for name, (_, _, pairs) in runs.items():
        score = character_error(pairs)
        click.echo(f"{name:<24}{score['character_error_rate']:6.1%}  {score['right']} of {score['total']} words right")


if __name__ == "__main__":
    main()
