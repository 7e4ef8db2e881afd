"""What teaching posed letters gains, what it does to others, and its cost: python benchmarks/teaching.py DATA

Every signer is read by a model that never saw them. The photos' signers need --folds (see models/recipes).
"""

import functools
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from handspell import PhotoReader, Reader
from handspell.clips.replay import replay, replay_with_track
from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.evaluation.words import character_error
from handspell.events import transcript
from handspell.media.photos import load_photo
from handspell.media.videos import read_frames
from handspell.photo import name_shape
from handspell.profiles.classifier import personalised
from handspell.profiles.encoding import decode, encode
from handspell.profiles.profile import MAX_TAKES_A_LABEL, LetterTake, Profile
from handspell.spelling.classifier import Classifier
from handspell.teaching.files import learn_folder

SIGNERS = ("v03a", "v03b")
LETTERS = "abcdefghiklmnopqrstuvwxy"
TRIPLES = ["mnt", *(LETTERS[start : start + 3] for start in range(0, len(LETTERS), 3))]
PHOTOS_TAUGHT, PHOTOS_SCORED = 2, 3


def taught_from(clips: list[Recording]) -> Profile:
    with tempfile.TemporaryDirectory() as folder:
        for clip in clips:
            Path(folder, clip.text).mkdir()
            Path(folder, clip.text, clip.path.name).symlink_to(clip.path.resolve())
        return learn_folder(Path(folder), Profile()).added_to(Profile())


def only(letters: str, profile: Profile) -> list[LetterTake]:
    return [take for take in profile.letters if take.label in letters]


def error(wanted: list[str], texts: list[str]) -> str:
    figures = character_error(zip(wanted, texts, strict=True))
    return f"{figures['character_error_rate']:.1%} ({figures['errors']} in {figures['characters']})"


def words(data: Path) -> Profile:
    labelled, texts, cpu = [], defaultdict(list), defaultdict(float)
    reader = Reader()
    for signer in SIGNERS:
        clips = [clip for clip in listed_clips(data) if clip.signer == signer]
        began = time.process_time()
        profile = taught_from([clip for clip in clips if clip.kind == "letter"])
        click.echo(f"{signer}: learned from 26 clips in {time.process_time() - began:.1f} s of CPU")
        for clip in (clip for clip in clips if clip.kind == "word"):
            labelled.append(clip.text)
            frames = list(read_frames(clip.path))
            for name, taught in (("untaught", Profile()), ("taught", profile)):
                reader.set_profile(taught)
                began = time.thread_time()
                events, track = replay_with_track(reader, frames)
                cpu[name] += time.thread_time() - began
                texts[name].append(transcript(events))
            for triple in TRIPLES:
                reader.set_profile(Profile(tuple(only(triple, profile))))
                texts[f"only {triple}"].append(transcript(replay(reader.arbiter, track)))
    click.echo(f"\n{'':<18}{'character error':<20}misread")
    for name, found in texts.items():
        wrong = " ".join(f"{word}>{text}" for word, text in zip(labelled, found, strict=True) if word != text)
        click.echo(f"{name:<18}{error(labelled, found):<20}{wrong}")
    click.echo(f"\nCPU for a frame, taught against untaught: {cpu['taught'] / cpu['untaught']:.2f}")
    return profile


def loading(profile: Profile) -> None:
    base = Classifier()
    for copies in (1, 10, MAX_TAKES_A_LABEL):
        content = encode(Profile(profile.letters * copies))
        began = time.thread_time()
        personalised(base, decode(content, "profile").letters)
        seconds = time.thread_time() - began
        click.echo(f"{copies} takes a letter: {len(content) / 1000:,.0f} kB, ready in {1000 * seconds:.0f} ms")


def photos(data: Path, folds: Path) -> None:
    models, finder = [Classifier(path) for path in sorted(folds.glob("*.tflite"))], PhotoReader()
    groups = defaultdict(lambda: defaultdict(list))
    for recording in filed_recordings(data):
        if recording.text in set(LETTERS) and not recording.doubtful:
            groups[recording.signer][recording.text].append(recording.path)
    right = defaultdict(list)
    for signer, by_letter in groups.items():
        base = next((model for model in models if signer not in model.trained_on), None)
        by_letter = {letter: paths for letter, paths in by_letter.items() if len(paths) > PHOTOS_TAUGHT + PHOTOS_SCORED}
        if base is None or len(by_letter) < 20:
            continue
        look = functools.cache(lambda path: finder.look(load_photo(path)))
        for order, step in (("first", 1), ("last", -1)):
            takes, tests = [], []
            for letter, paths in by_letter.items():
                shown = filter(None, map(look, paths[::step][:PHOTOS_TAUGHT]))
                takes += [LetterTake(letter, np.array([hand.points for hand in looks])) for looks in shown]
                tests += [(letter, look(path)) for path in paths[::step][-PHOTOS_SCORED:]]
            before = [name_shape(base, looks).text == letter for letter, looks in tests]
            for letters in (LETTERS, *TRIPLES):
                classifier = personalised(base, only(letters, Profile(tuple(takes))))
                for (letter, looks), was_right in zip(tests, before, strict=True):
                    part = "all" if letters == LETTERS else "the three" if letter in letters else "the others"
                    right[order, part].append((was_right, name_shape(classifier, looks).text == letter))
    click.echo(f"\nPhotos: taught from {PHOTOS_TAUGHT} of a letter, and scored on {PHOTOS_SCORED} from the other end")
    for (order, part), pairs in right.items():
        untaught, taught = np.mean(pairs, 0)
        changes = f"{pairs.count((False, True))} mended, {pairs.count((True, False))} spoiled"
        click.echo(f"{order:<6}{part:<12}{untaught:.2%} untaught, {taught:.2%} taught, of {len(pairs):,}: {changes}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Also score the photos.")
def main(data: Path, folds: Path | None) -> None:
    loading(words(data))
    if folds:
        photos(data, folds)


if __name__ == "__main__":
    main()
