"""What teaching from whole words gains, and what it costs: python benchmarks/word_teaching.py DATA

Each draw teaches from some of one person's words, and scores their others. The hands are kept in .cache/.
"""

import pickle
import time
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from handspell import Reader
from handspell.dataset import Recording, listed_clips
from handspell.evaluation.scoring import DICTIONARY
from handspell.evaluation.words import character_error
from handspell.events import transcript
from handspell.media.videos import read_frames
from handspell.profiles.encoding import decode, encode
from handspell.profiles.profile import MAX_WORDS, Profile
from handspell.profiles.words import WordTake
from handspell.spelling.language import Language
from handspell.teaching.word_files import take_from
from handspell.teaching.words import WordTeacher, as_spelled
from handspell.vision.model import MODELS, read_model

CACHE = Path(__file__).parents[1] / ".cache" / "word_takes"
TAUGHT = 20
SETS = ("d01", "d01-fitted", "v01", "v03a", "v03b")


def clips_of(name: str, data: Path) -> list[Recording]:
    """The shipped weights are fitted on every other row of d01."""
    if name.startswith("d01"):
        rows = [clip for clip in listed_clips(data / DICTIONARY) if clip.signer == "d01"][name == "d01" :: 2]
    else:
        rows = [clip for clip in listed_clips(data) if clip.signer == name]
    return [clip for clip in rows if clip.kind == "word"]


def takes_of(name: str, data: Path) -> list[WordTake]:
    models = ("palm_live", "landmarks_live", "classifier")
    path = CACHE / "-".join([name, *(read_model(MODELS / f"{x}.tflite").manifest["sha256"][:6] for x in models)])
    if not path.exists():
        reader, clips = Reader(), tqdm(clips_of(name, data), "Finding hands", disable=None, leave=False)
        takes = [take_from(reader, as_spelled(clip.text), read_frames(clip.path)) for clip in clips]
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(takes))
    return pickle.loads(path.read_bytes())


def readings(teacher: WordTeacher, profile: Profile, takes: list[WordTake]) -> dict[WordTake, tuple[str, str]]:
    """What is said, and what is shown. A dictionary's entry of two words may be read with a space or not."""
    rehearsal = teacher.rehearsal(profile)
    words = {take: rehearsal.read(take) for take in takes}
    return {take: (transcript([*own]).replace(" ", ""), "".join(x.text for x in own)) for take, own in words.items()}


def scores(read: dict[WordTake, tuple[str, str]], takes: list[WordTake]) -> list[float]:
    """Character error, the same with the unsure words, and how many wrong words are said."""
    errors = (character_error((take.text, read[take][n]) for take in takes)["character_error_rate"] for n in (0, 1))
    return [*(100 * error for error in errors), sum(read[take][0] not in ("", take.text) for take in takes)]


def gains(name: str, teacher: WordTeacher, takes: list[WordTake], draws: int) -> None:
    random, untaught = np.random.default_rng(0), readings(teacher, Profile(), takes)
    count, rows = min(TAUGHT, len(takes) // 2), []
    for _ in tqdm(range(draws), name, disable=None, leave=False):
        order = [takes[number] for number in random.permutation(len(takes))]
        learned, others = teacher.learn(Profile(), order[:count]), order[count:]
        taught = readings(teacher, learned.profile, others)
        rows.append((scores(untaught, others), scores(taught, others)))
    before, after = np.array(rows).swapaxes(0, 1)
    click.echo(f"{name}: taught from {count} of {len(takes)} words; median of {draws} draws")
    for column, title in enumerate(("character error, %", "with unsure words, %", "wrong words said")):
        click.echo(f"  {title:<22}{np.median(before[:, column]):5.1f} -> {np.median(after[:, column]):4.1f}")
    click.echo("  each draw: " + ", ".join(f"{a:.1f}>{b:.1f}" for a, b in zip(before[:, 0], after[:, 0], strict=True)))
    click.echo(f"  worst change: {(after - before)[:, 0].max():+.1f} points")


def costs(teacher: WordTeacher, takes: list[WordTake]) -> None:
    profile = Profile()
    for first in range(0, min(MAX_WORDS + 1, len(takes) - TAUGHT), TAUGHT):
        began, known = time.process_time(), len(profile.words)
        learned = teacher.learn(profile, takes[first : first + TAUGHT])
        profile, spent = learned.profile, time.process_time() - began
        content, began = encode(profile), time.process_time()
        teacher.rehearsal(decode(content, "profile"))
        loading = f"{len(content) / 1000:,.0f} kB, ready in {time.process_time() - began:.2f} s"
        click.echo(f"{TAUGHT} words after {known}: {spent:.2f} s of CPU, {len(learned.left_out)} left out; {loading}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(SETS), multiple=True, default=SETS[:1] + SETS[2:], help="Score these.")
@click.option("--draws", default=10, help="With none, only the time to learn is measured.")
def main(data: Path, only: tuple[str, ...], draws: int) -> None:
    teacher = WordTeacher(None, Language())
    for name in only:
        takes = takes_of(name, data)
        if draws:
            gains(name, teacher, takes, draws)
        costs(teacher, takes if len(takes) > 2 * TAUGHT else [])


if __name__ == "__main__":
    main()
