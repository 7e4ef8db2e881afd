"""Phone numbers, dates, doses and rooms, acted with strangers' handshapes.

    PYTHONPATH=. python benchmarks/numerals.py DATA

The shapes are those of the dictionary's lone letters and digits, on which no network is trained. The movements come
from the generator that the decoder learned from, so this is easier than life. Needs the `train` extra.
"""

from collections import defaultdict
from itertools import chain
from pathlib import Path

import click
import numpy as np

from handspell.clips.keyframes import distances_from_median
from handspell.clips.replay import Track, replay, tracked_hands
from handspell.dataset import listed_clips
from handspell.evaluation.landmark_files import takes
from handspell.evaluation.scoring import DICTIONARY
from handspell.evaluation.words import character_error
from handspell.events import Word, transcript
from handspell.labels import MOVING_LETTERS
from handspell.media.videos import read_frames
from handspell.spelling.classifier import NO_LETTER, Classifier
from handspell.spelling.features import pose_of
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.training.examples import Examples, shape_of
from handspell.training.poses import facing_the_camera
from handspell.vision.hand import Hand
from handspell.vision.tracker import Tracker

from models.recipes.synthesis.choreography import Choreography, Handshapes
from models.recipes.synthesis.filming import film
from models.recipes.synthesis.number_signs import signs_of
from models.recipes.synthesis.spelling import Spelling

ENTRIES = 100
KINDS = {
    "phone": lambda random: str(random.integers(2 * 10**9, 10**10)),
    "date": lambda random: f"{random.integers(1, 13):02} {random.integers(1, 29):02} {random.integers(1930, 2020)}",
    "dose": lambda random: f"{random.choice([1, 2, 5, 10, 15, 20, 25, 40, 50, 75, 100, 250, 500])} mg",
    "room": lambda random: f"room {random.integers(1, 10)}{random.integers(0, 60):02}",
}


def strangers_shapes(data: Path, random: np.random.Generator) -> Handshapes:
    shown = []
    for clip in listed_clips(data / DICTIONARY):
        if len(clip.text) == 1:
            hands = tracked_hands(Tracker(), read_frames(clip.path))
            shown.append((clip.signer, clip.text, [hand.points for hand, _ in hands]))
    for take in takes(data, DICTIONARY):
        if len(take.text) == 1:  # The hand rises and falls in these, so only its highest frames count.
            seen = take.points[np.isfinite(take.points[:, 0, 0])]
            shown.append((take.signer, take.text, list(seen[seen[:, 9, 1].argsort()[: len(seen) // 3]])))
    rows = []
    for signer, text, frames in shown:
        if frames and text not in MOVING_LETTERS:
            poses = pose_of(np.array(frames))
            typical = poses[distances_from_median(poses).argsort()[:4]]
            # A lone digit is shown from behind.
            typical = facing_the_camera(typical, random) if text.isdigit() else typical
            rows += [
                (pose, label, signer)
                for pose in typical
                for label in {shape_of(text), NO_LETTER * (text == "c")}
                if label
            ]
    poses, labels, signers = map(np.array, zip(*rows, strict=True))
    shapes = Handshapes(Examples(poses, np.zeros((len(poses), 0)), labels, signers))
    shapes.signers = sorted(set(signers.tolist()))
    return shapes


def acted(words: list[str], shapes: Handshapes, random: np.random.Generator) -> Track:
    """The hand is lowered out of view between words."""
    signer, pace, fps = str(random.choice(shapes.signers)), random.uniform(1, 4), random.choice([15, 30])
    frames: Track = []
    for word in words:
        moves = Choreography(shapes, random, signer)
        moves.start_low()
        Spelling(moves, pace).spell(signs_of(word, random) if word.isdigit() else word, numeric=word.isdigit())
        moves.fall()
        start = frames[-1][1] if frames else 0.0
        times, points = film(moves, fps, random).without_gaps()
        frames += [*zip(map(Hand, points), start + times, strict=True), (None, start + times[-1] + 1)]
    return frames


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    random = np.random.default_rng(0)
    shapes, speller = strangers_shapes(data, random), Speller(Classifier(), Language())
    for speller.digits in (True, False):
        readings = defaultdict(list)
        for kind, make in KINDS.items():
            for _ in range(ENTRIES):
                words = [word for word in make(random).split() if word.isdigit() or not speller.digits]
                events = [event for event in replay(speller, acted(words, shapes, random)) if isinstance(event, Word)]
                readings[kind].append((words, events))
        click.echo("In number mode" if speller.digits else "By default")
        readings["all"] = list(chain(*readings.values()))
        for kind, rows in readings.items():
            said = character_error(("".join(words), transcript(read).replace(" ", "")) for words, read in rows)
            shown = character_error(("".join(words), "".join(word.text for word in read)) for words, read in rows)
            wrong = [word.text not in words for words, read in rows for word in read if word.kind == "word"]
            click.echo(
                f"  {kind:<8}{1 - said['character_error_rate']:6.1%} of characters said rightly,"
                f" {1 - shown['character_error_rate']:6.1%} with the unsure words;"
                f" {sum(wrong)} of {len(wrong)} words said were wrong"
            )


if __name__ == "__main__":
    main()
