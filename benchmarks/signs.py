"""Scores personal and built-in signs, and what they cost: python benchmarks/signs.py DATA

The built-in signs are scored with the models that models/build_signs.py leaves in .cache/signs/.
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
from handspell.dataset import Recording, listed_clips
from handspell.evaluation.sign_takes import LabelledTake, labelled_takes
from handspell.events import Word
from handspell.media.videos import read_frames
from handspell.spelling.signs.built_in import BuiltInSigns, available
from handspell.spelling.signs.sign import TAKES_WANTED, Sign, SignError
from handspell.vision.hand import Hand
from handspell.vision.model import read_model
from handspell.vision.second_hand import SecondHand

AT_ONCE = 10
Takes = dict[str, dict[str, list[LabelledTake]]]  # by signer, then by sign
Tracks = dict[Recording, list[tuple[Hand | None, float, Hand | None]]]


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
            text = take.read_by(reader.speller)
            outcomes[signer]["right" if text == take.text else "wrong" if text else "silent"] += 1
        fired += [take.read_by(reader.speller) in takes[signer] for take in idle if take.signer == signer]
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
        reader.speller.use([BuiltInSigns(names, path)])
        for text in takes[path.stem].keys() & names:
            for fps in (10, 15, 30):
                right[text][fps] += [take.read_by(reader.speller, fps) == text for take in takes[path.stem][text]]
    for text, results in sorted(right.items()):
        rates = ", ".join(f"{np.mean(own):.1%} at {fps} fps" for fps, own in results.items())
        click.echo(f"Built-in {text!r}, {len(results[15])} takes of unseen signers: {rates}")


def track(reader: Reader, data: Path) -> Tracks:
    reader.set_signs((), ())
    tracks: Tracks = defaultdict(list)
    spent, frames = np.zeros(2), 0
    for clip in tqdm(listed_clips(data), "Tracking", disable=None, leave=False):
        second = SecondHand(reader.finder)
        for rgb, seconds in read_frames(clip.path):
            began = time.process_time()
            reader.feed(rgb, seconds)
            fed = time.process_time()
            other = None if clip.kind == "letter" else second.update(rgb, seconds, reader.hand)
            tracks[clip].append((reader.hand, seconds, other))
            if clip.kind == "word":
                spent, frames = spent + np.array([fed - began, time.process_time() - fed]), frames + 1
        reader.finish()
    whole, extra = 1000 * spent / frames
    click.echo(f"Word videos, CPU ms a frame: {whole:.2f} with no signs, and {extra:.2f} more to find a second hand")
    return tracks


def replay(reader: Reader, tracks: Tracks, kinds: tuple[str, ...], both: bool) -> tuple[dict[Recording, list], float]:
    """Each clip's words, and the CPU ms a frame on the word videos."""
    words, spent, frames = {}, 0.0, 0
    for clip, sightings in tracks.items():
        if clip.kind in kinds:
            began = time.process_time()
            events = [
                e for hand, at, other in sightings for e in reader.speller.feed(hand, at, other if both else None)
            ]
            words[clip] = [e for e in events + reader.speller.finish() if isinstance(e, Word) and e.kind == "word"]
            if clip.kind == "word":
                spent, frames = spent + time.process_time() - began, frames + len(sightings)
    return words, 1000 * spent / frames


def report_firing(name: str, reader: Reader, tracks: Tracks, kinds: tuple[str, ...], both: bool = False) -> None:
    spotters = reader.speller.spotters
    words, with_signs = replay(reader, tracks, kinds, both)
    reader.speller.use(())
    plain, without = replay(reader, tracks, ("word",), both)
    reader.speller.use(spotters)
    changed = sum([w.text for w in plain[clip]] != [w.text for w in words[clip]] for clip in plain)
    click.echo(f"{name}: {with_signs - without:+.3f} ms a frame; {changed} word videos read differently")
    for kind in kinds:
        clips = [clip for clip in words if clip.kind == kind]
        fired = [f"{c.text or c.path.name}: {w.text}" for c in clips for w in words[c] if not w.letters]
        click.echo(f"  {len(fired)} signs in {len(clips)} {kind} clips  {'; '.join(fired)}")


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
    if only == "takes":
        return
    tracks = track(reader, data)
    reader.set_signs((), available())
    report_firing("Every built-in sign", reader, tracks, ("word", "negative", "letter", "sign"))
    for signer, signs, _ in lessons(with_ten, 1):
        reader.set_signs(signs, ())
        report_firing(f"Ten of {signer}'s signs", reader, tracks, ("word", "negative"), both=True)


if __name__ == "__main__":
    main()
