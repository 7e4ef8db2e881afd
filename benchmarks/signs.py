"""Scores personal and built-in signs, and what they cost.

    PYTHONPATH=. python benchmarks/signs.py DATA

The built-in signs are scored with the models that the recipes leave in .cache/signs/.
"""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from handspell import Reader
from handspell.appliance.settings import SignSettings
from handspell.clips.replay import replay
from handspell.dataset import Recording, listed_clips
from handspell.evaluation.scoring import DICTIONARY
from handspell.events import Word
from handspell.media.videos import read_frames
from handspell.signs.built_in import MODEL, BuiltInSigns, available
from handspell.signs.personal import check_take
from handspell.signs.sign import TAKES_WANTED, Sign, SignError
from handspell.spelling.classifier import Classifier
from handspell.teaching.lesson import ATTEMPTS

from models.recipes.sign_takes import ASSUMED_FPS, LabelledTake, labelled_takes

AT_ONCE = 10
Takes = dict[str, dict[str, list[LabelledTake]]]  # by signer, then by sign
Lesson = tuple[str, list[Sign], list[LabelledTake]]
PARTS = ("built-in", "dictionary", "personal", "videos")
BUILT_IN = "Every built-in sign"


def taught_takes(takes: Sequence[LabelledTake], others: Sequence[Sign], base: Classifier | None) -> list[LabelledTake]:
    """The first three that a lesson would keep. With no classifier, its check of each take is left out."""
    kept: list[LabelledTake] = []
    for take in takes[: ATTEMPTS * TAKES_WANTED]:
        with contextlib.suppress(SignError):
            timed = take.timed()
            if base:
                check_take(timed, base, [each.timed() for each in kept], others)
            kept.append(take)
        if len(kept) == TAKES_WANTED:
            return kept
    return []


def lessons(takes: Takes, draws: int, first: bool = False, base: Classifier | None = None) -> Iterator[Lesson]:
    """A signer, up to ten of their signs as taught, and their other takes of those."""
    random = np.random.default_rng(0)
    for signer, own in takes.items():
        for _ in range(draws):
            signs: list[Sign] = []
            others = []
            for text in random.choice(sorted(own), min(len(own), AT_ONCE), replace=False).tolist():
                order = [own[text][n] for n in (range if first else random.permutation)(len(own[text]))]
                if taught := taught_takes(order, signs, base):
                    signs.append(Sign(text, tuple(take.timed() for take in taught)))
                    others += [take for take in order if take not in taught]
                else:
                    click.echo(f"  A lesson refuses {signer}'s {text!r}")
            yield signer, signs, others


def score_personal(reader: Reader, taught: Iterable[Lesson], idle: Sequence[LabelledTake], every: int) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    fired = []
    for signer, signs, others in taught:
        reader.set_signs(signs, ())
        for take in others[::every]:
            text = take.read_by(reader.arbiter)
            outcomes[signer]["right" if text == take.text else "wrong" if text else "silent"] += 1
        fired += [bool(take.signs_read_by(reader.arbiter)) for take in idle if take.signer == signer]
    total = sum(outcomes.values(), Counter())
    shares = ", ".join(f"{total[name] / total.total():.1%} {name}" for name in ("right", "silent", "wrong"))
    each = ", ".join(f"{signer} {counts['right'] / counts.total():.1%}" for signer, counts in outcomes.items())
    click.echo(f"Personal: {total['right']} of {total.total()}; {shares} ({each})")
    if fired:
        click.echo(f"  read into {sum(fired)} of {len(fired)} takes of their own idle movements, {np.mean(fired):.1%}")


def score_built_in(reader: Reader, takes: Takes, folds: Path, names: Sequence[str], every: int) -> None:
    """Each signer is read by the model that lacks them."""
    right: dict[tuple[str, str], dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    others = []
    for path in sorted(folds.glob("*.tflite")):
        reader.arbiter.use([BuiltInSigns(names, path)])
        for text, own in takes[path.stem].items():
            for take in own[::every]:
                if text not in names:
                    others.append(bool(take.signs_read_by(reader.arbiter)))
                    continue
                as_recorded = take.read_by(reader.arbiter) == text
                for fps in (10, ASSUMED_FPS, 30):
                    for way, played in (("resampled to", take.resampled(fps)), ("sped up or slowed to", take)):
                        same = fps == ASSUMED_FPS
                        right[text, way][fps].append(
                            as_recorded if same else played.read_by(reader.arbiter, fps) == text
                        )
    for (text, way), results in sorted(right.items()):
        rates = ", ".join(f"{fps} fps {np.mean(own):.1%}" for fps, own in results.items())
        click.echo(f"Built-in {text!r}, {len(results[ASSUMED_FPS])} takes, {way} {rates}")
    if others:
        click.echo(f"  read into {sum(others)} of {len(others)} takes of their other signs, {np.mean(others):.1%}")


def score_dictionary(reader: Reader, data: Path, names: Sequence[str], model: Path) -> None:
    reader.arbiter.use([BuiltInSigns(names, model)])
    others = [take for take in labelled_takes(data, DICTIONARY) if take.kind == "sign" and take.text not in names]
    fired = [f"{take.text}: {text}" for take in others for text in take.signs_read_by(reader.arbiter, take.fps)]
    click.echo(f"Built-in signs in {len(others)} ordinary signs of fluent signers: {len(fired)}  {'; '.join(fired)}")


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
@click.option("--model", type=click.Path(path_type=Path), default=MODEL, help="For the dictionary's signs.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS, help="Run these parts.")
@click.option("--all-signs", is_flag=True, help="Turn on the built-in signs that are off by default too.")
@click.option("--unchecked", is_flag=True, help="Teach personal signs even from takes that a lesson would refuse.")
@click.option("--every", default=1, help="Score one take in so many.")
def main(
    data: Path, folds: Path, model: Path, only: tuple[str, ...], all_signs: bool, unchecked: bool, every: int
) -> None:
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
    names = available() if all_signs else SignSettings().names
    if "built-in" in only:
        score_built_in(reader, takes, folds, names, every)
    if "dictionary" in only:
        score_dictionary(reader, data, names, model)
    if "personal" in only:
        base = None if unchecked else Classifier()
        score_personal(reader, lessons(with_ten, 2, True, base), idle, every)
        score_personal(reader, lessons(with_fewer, 1, True, base), idle, every)
    if "videos" in only:
        report_videos(data, with_ten)


if __name__ == "__main__":
    main()
