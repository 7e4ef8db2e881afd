"""Whether the language model harms strings that it does not know.

    PYTHONPATH=. python benchmarks/language.py DATA

Needs the `train` extra, and the fold models of `python -m models.recipes DATA --folds`.
"""

from pathlib import Path

import click
import numpy as np

from handspell.clips.replay import replay
from handspell.evaluation.words import character_error
from handspell.events import Word
from handspell.spelling.classifier import Classifier
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.training.examples import gather
from handspell.training.landmark_cache import LandmarkCache
from handspell.vision.hand import Hand

from models.recipes import CACHE
from models.recipes.synthesis.choreography import Choreography, Handshapes
from models.recipes.synthesis.filming import film
from models.recipes.synthesis.spelling import Spelling

STRINGS = 400


def name(random: np.random.Generator) -> str:
    syllables = (random.choice(list("bcdfghjklmnprstvwyz")) + random.choice(list("aeiou")) for _ in range(3))
    return "".join(syllables)[random.integers(2) : random.integers(5, 7)]


def code(random: np.random.Generator) -> str:
    return "".join(random.choice(list("abcdefghijklmnopqrstuvwxyz"), random.integers(4, 8)))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    classifier, language = Classifier(CACHE / "folds" / "0.tflite"), Language()

    def is_used(signer: str) -> bool:  # p03 has only resting hands, which a word starts and ends with.
        return signer == "p03" or (signer.startswith("p") and signer not in classifier.trained_on)

    unseen = gather(data, LandmarkCache(CACHE / "landmarks"), is_used)
    shapes, random = Handshapes(unseen), np.random.default_rng(1)
    spellers = {"language model": Speller(classifier, language), "literal": Speller(classifier, None)}
    for make in (name, code):
        pairs: dict[str, list[tuple[str, str]]] = {label: [] for label in spellers}
        while len(pairs["literal"]) < STRINGS:
            if language.knows(text := make(random)):
                continue
            moves = Choreography(shapes, random)
            moves.start_low()
            Spelling(moves, random.uniform(1, 5)).spell(text)
            moves.fall()
            times, points = film(moves, random.choice([10, 15, 30]), random).without_gaps()
            for label, speller in spellers.items():
                events = replay(speller, zip(map(Hand, points), times, strict=True))
                pairs[label].append((text, " ".join(event.text for event in events if isinstance(event, Word))))
        rates = (f"{label} {character_error(read)['character_error_rate']:.2%}" for label, read in pairs.items())
        click.echo(f"{make.__name__}s: {', '.join(rates)}")


if __name__ == "__main__":
    main()
