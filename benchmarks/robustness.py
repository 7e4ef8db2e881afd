"""Character error on the word videos, as recorded and spoiled in several ways: python benchmarks/robustness.py DATA"""

from pathlib import Path

import click
import cv2
import numpy as np

from handspell import Reader
from handspell.clips.replay import replay
from handspell.dataset import listed_clips
from handspell.evaluation.words import character_error
from handspell.events import Word, transcript
from handspell.media.videos import read_frames


def recompressed(rgb: np.ndarray) -> np.ndarray:
    return cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 25])[1], cv2.IMREAD_COLOR)


# Each gives the picture and the time for a frame's number. A picture of None drops the frame.
CONDITIONS = {
    "as recorded": lambda rgb, seconds, number: (rgb, seconds),
    "mirrored": lambda rgb, seconds, number: (cv2.flip(rgb, 1), seconds),
    "10 fps": lambda rgb, seconds, number: (None if number % 3 else rgb, seconds),
    "4x slow motion": lambda rgb, seconds, number: (rgb, 4 * seconds),
    "recompressed": lambda rgb, seconds, number: (recompressed(rgb), seconds),
    "30% brightness": lambda rgb, seconds, number: (cv2.convertScaleAbs(rgb, alpha=0.3), seconds),
    "half size": lambda rgb, seconds, number: (cv2.resize(rgb, None, None, 0.5, 0.5, cv2.INTER_AREA), seconds),
    "2 frames in 23 dropped": lambda rgb, seconds, number: (None if number % 23 > 20 else rgb, seconds),
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    runs = {name: (Reader(), spoil, []) for name, spoil in CONDITIONS.items()}
    runs["literal"] = (Reader(literal=True), CONDITIONS["as recorded"], [])
    for clip in (clip for clip in listed_clips(data) if clip.kind == "word"):
        frames = list(read_frames(clip.path))
        for reader, spoil, readings in runs.values():
            seen = (spoil(rgb, seconds, number) for number, (rgb, seconds) in enumerate(frames))
            events = replay(reader, (frame for frame in seen if frame[0] is not None))
            readings.append((clip.text, [event for event in events if isinstance(event, Word)]))
    for name, (_, _, readings) in runs.items():
        said = character_error((label, transcript(words)) for label, words in readings)
        shown = character_error((label, " ".join(word.text for word in words)) for label, words in readings)
        click.echo(
            f"{name:<24}{said['character_error_rate']:6.1%}, {said['right']} of {said['total']} said rightly;"
            f" with the unsure words {shown['character_error_rate']:6.1%}"
        )


if __name__ == "__main__":
    main()
