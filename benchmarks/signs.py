"""Scores personal and built-in signs, and what they cost.

    PYTHONPATH=. python benchmarks/signs.py DATA

The built-in signs are scored with the models that the recipes leave in .cache/signs/.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from handspell import Reader
from handspell.clips.replay import replay
from handspell.dataset import Recording, listed_clips
from handspell.events import Word
from handspell.media.videos import read_frames
from handspell.signs.built_in import BuiltInSigns, available
from handspell.signs.sign import TAKES_WANTED, Sign, SignError
from handspell.vision.model import read_model

from models.recipes.sign_takes import LabelledTake, labelled_takes

AT_ONCE = 10
Takes = dict[str, dict[str, list[LabelledTake]]]  # by signer, then by sign
BUILT_IN = "Every built-in sign"


def can_teach(take: LabelledTake) -> bool:
    try:
        return bool(take.timed())
    except SignError:
        return False


def lessons(takes: Takes, draws: int, first: bool = False) -> Iterator[tuple[str, list[Sign], list[LabelledTake]]]:
    """A signer, up to ten of their signs as taught, and their other takes of those."""
    random = np.random.default_rng(0)
    for signer, own in takes.items():
        for _ in range(draws):
            signs, others = [], []
            for text in random.choice(sorted(own), min(len(own), AT_ONCE), replace=False).tolist():
                order = [own[text][n] for n in (range if first else random.permutation)(len(own[text]))]
                taught = list(islice(filter(can_teach, order), TAKES_WANTED))
                signs.append(Sign(text, tuple(take.timed() for take in taught)))
                others += [take for take in order if take not in taught]
            yield signer, signs, others


def score_personal(reader: Reader, takes: Takes, draws: int, first: bool, idle: Sequence[LabelledTake] = ()) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    fired = []
    for signer, signs, others in lessons(takes, draws, first):
        reader.set_signs(signs, ())
        for take in others:
            text = take.read_by(reader.arbiter)
            outcomes[signer]["right" if text == take.text else "wrong" if text else "silent"] += 1
        fired += [take.read_by(reader.arbiter) in takes[signer] for take in idle if take.signer == signer]
    total = sum(outcomes.values(), Counter())
    shares = ", ".join(f"{total[name] / total.total():.1%} {name}" for name in ("right", "silent", "wrong"))
    each = ", ".join(f"{signer} {counts['right'] / counts.total():.1%}" for signer, counts in outcomes.items())
    which = "first" if first else "random"
    click.echo(f"Personal, {which} three takes: {total['right']} of {total.total()}; {shares} ({each})")
    if fired:
        click.echo(f"  read into {sum(fired)} of {len(fired)} takes of their own idle movements")


def score_built_in(reader: Reader, takes: Takes, folds: Path) -> None:
    right: dict[str, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(folds.glob("*.tflite")):
        names = read_model(path).manifest["offered"]
        reader.arbiter.use([BuiltInSigns(names, path)])
        for text in takes[path.stem].keys() & names:
            for fps in (10, 15, 30):
                right[text][fps] += [take.read_by(reader.arbiter, fps) == text for take in takes[path.stem][text]]
    for text, results in sorted(right.items()):
        rates = ", ".join(f"{np.mean(own):.1%} at {fps} fps" for fps, own in results.items())
        click.echo(f"Built-in {text!r}, {len(results[15])} takes of unseen signers: {rates}")


def read_clip(reader: Reader, frames: list[tuple[np.ndarray, float]]) -> tuple[list[Word], float]:
    """The words, and the CPU seconds."""
    began = time.process_time()
    events = replay(reader, frames)
    return [e for e in events if isinstance(e, Word) and e.kind == "word"], time.process_time() - began


def report_videos(data: Path, takes: Takes) -> None:
    readers = {"No signs": Reader(), BUILT_IN: Reader(built_in_signs=available())}
    for signer, signs, _ in lessons(takes, 1):
        readers[f"Ten of {signer}'s signs, and the built-in ones"] = Reader(signs=signs, built_in_signs=available())
    words: dict[str, dict[Recording, list[Word]]] = defaultdict(dict)
    spent: dict[str, float] = defaultdict(float)
    for clip in tqdm(listed_clips(data), "Reading", disable=None, leave=False):
        frames = list(read_frames(clip.path))
        for name in readers if clip.kind in ("word", "negative") else [BUILT_IN]:
            words[name][clip], seconds = read_clip(readers[name], frames)
            spent[name] += seconds * (clip.kind == "word")
    plain = {clip: [w.text for w in own] for clip, own in words.pop("No signs").items() if clip.kind == "word"}
    for name, read in words.items():
        changed = sum([w.text for w in read[clip]] != texts for clip, texts in plain.items())
        click.echo(f"{name}: {spent[name] / spent['No signs']:.3f} times the CPU; {changed} words read differently")
        for kind, count in Counter(clip.kind for clip in read).items():
            fired = [f"{c.path.name}: {w.text}" for c in read if c.kind == kind for w in read[c] if not w.letters]
            click.echo(f"  {len(fired)} signs in {count} {kind} clips  {'; '.join(fired)}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", type=click.Path(path_type=Path), default=Path(__file__).parents[1] / ".cache" / "signs")
@click.option("--only", type=click.Choice(["takes", "videos"]), help="Run one half.")
def main(data: Path, folds: Path, only: str | None) -> None:
    takes: Takes = defaultdict(lambda: defaultdict(list))
    idle = []
    for take in labelled_takes(data):
        if take.kind == "sign":
            takes[take.signer][take.text].append(take)
        elif take.kind == "negative":
            idle.append(take)
    with_ten = {signer: own for signer, own in takes.items() if len(own) >= AT_ONCE}
    with_fewer = {signer: own for signer, own in takes.items() if signer not in with_ten}
    reader = Reader()
    if only != "videos":
        score_built_in(reader, takes, folds)
        score_personal(reader, with_ten, 4, first=False)
        score_personal(reader, with_ten, 2, first=True, idle=idle)
        for first in (False, True):
            score_personal(reader, with_fewer, 1, first)
    if only != "takes":
        report_videos(data, with_ten)


if __name__ == "__main__":
    main()
