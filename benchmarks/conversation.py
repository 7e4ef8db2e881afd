"""Listening and the natural voice: word error, delays, and memory. Linux only. Run `handspell download` first.

    python benchmarks/conversation.py words DATA [--voices]
    python benchmarks/conversation.py live DATA [--minutes 60]

`live` runs the service with the real models. The demo clip loops as its camera, the sentences play as its microphone,
and aplay plays to ALSA's null device.
"""

import csv
import dataclasses
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import numpy as np
from rapidfuzz.distance import Levenshtein
from service import cpu_seconds, report, resident_mb
from viewers import Loop, decode_clip

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import Settings, WebSettings
from handspell.appliance.status import Status
from handspell.events import Event
from handspell.media.sound import BLOCK_BYTES, RATE, read_sound
from handspell.speech import catalogue
from handspell.speech.detector import Detector
from handspell.speech.download import from_hub
from handspell.speech.natural import phonemes_for
from handspell.speech.recogniser import Recogniser
from handspell.speech.sentences import Sentences
from handspell.speech.synthesis import Synthesiser
from handspell.speech.voice import as_wav
from handspell.web.server import CaptionServer

DESK_SENTENCES = (
    "Do not take the blue tablets with food.",
    "Can you spell your last name for me?",
    "The doctor will see you in a few minutes.",
    "Are you allergic to any medicine?",
    "Please sign at the bottom of this form.",
    "Your train leaves from the other platform.",
    "We close early on Friday.",
    "No.",
    "Yes.",
)
LONG_SENTENCE = "I would like to collect the prescription that my doctor sent to you on Friday " * 3
OTHER_VOICES = ("kristin", "norman", "bryce")
Clip = tuple[np.ndarray, str]


def load(path: Path) -> np.ndarray:
    return np.frombuffer(b"".join(read_sound(path)), "<i2") / 32768


def as_samples(sound: np.ndarray) -> bytes:
    return (sound.clip(-1, 1) * 32767).astype("<i2").tobytes()


def recordings(data: Path) -> list[Clip]:
    with (data / "speech/labels.csv").open() as labels:
        return [(load(data / "speech" / row["file"]), row["text"]) for row in csv.DictReader(labels)]


def synthesised(folder: Path) -> Iterable[Clip]:
    """In voices of Piper's that the box does not use."""
    ours = catalogue.VOICES["male"]
    for voice in OTHER_VOICES:
        files = (from_hub(dataclasses.replace(x, source=x.source.replace("john", voice)), folder) for x in ours)
        synthesise = Synthesiser(*files)
        for text in DESK_SENTENCES:
            (folder / "said.wav").write_bytes(as_wav(synthesise.rate, synthesise(phonemes_for(text), gain=0.4)))
            yield load(folder / "said.wav"), text


def level(sound: np.ndarray) -> float:
    return float(np.sqrt(np.mean(sound**2)))


def staged(speech: np.ndarray, noise: np.ndarray | None = None, room: np.ndarray | None = None) -> np.ndarray:
    """With a second before and after, and the noise 10 dB below the speech."""
    sound = np.pad(speech, RATE)
    if room is not None:
        size = len(sound) + len(room)
        echoing = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(room, size))[: len(sound)]
        sound = echoing * level(sound) / level(echoing)
    if noise is not None:
        noise = np.resize(noise, len(sound))
        sound = sound + noise * level(speech) / level(noise) / 10**0.5
    return sound


def words_of(text: str) -> list[str]:
    return re.findall("[a-z0-9']+", text.lower())


def word_error(pairs: list[tuple[str, str]]) -> float:
    wrong = sum(Levenshtein.distance(words_of(heard), words_of(said)) for heard, said in pairs)
    return 100 * wrong / sum(len(words_of(said)) for _, said in pairs)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data", type=Path)
@click.option("--voices", is_flag=True, help="Score synthesised sentences in place of the recordings.")
def words(data: Path, voices: bool) -> None:
    recogniser = Recogniser()

    def captions(sound: np.ndarray, live: bool = False) -> list[Event]:
        sentences, samples, events = Sentences(recogniser, Detector()), as_samples(sound), []
        for start in range(0, len(samples) - BLOCK_BYTES + 1, BLOCK_BYTES):
            events += sentences.feed(samples[start : start + BLOCK_BYTES]) + (sentences.guess() if live else [])
        return events + sentences.finish()

    noises, rooms = ([*map(load, sorted(data.glob(f"speech/noise/{kind}*")))] for kind in ("noise", "room"))
    with tempfile.TemporaryDirectory() as folder:
        clips = list(synthesised(Path(folder))) if voices else recordings(data)
    conditions: dict[str, tuple[Callable[[np.ndarray, int], np.ndarray], int]] = {
        "clean": (lambda speech, n: staged(speech), 6),
        "noise": (lambda speech, n: staged(speech, noises[n % len(noises)]), 15),
        "noise and rooms": (lambda speech, n: staged(speech, noises[n % len(noises)], rooms[n % len(rooms)]), 15),
    }
    passed = []
    for name, (stage, limit) in conditions.items():
        heard = (" ".join(x.text for x in captions(stage(speech, n))) for n, (speech, _) in enumerate(clips))
        pairs = list(zip(heard, (text for _, text in clips), strict=True))
        print(*(f"  {a!r} for {b!r}" for a, b in pairs if words_of(a) != words_of(b)), sep="\n")
        passed.append(report(f"Word error, {name}", word_error(pairs), "%", limit))
    if not voices:
        hiss = np.random.default_rng(0).normal(0, 0.001, 600 * RATE)
        sounds = [hiss, np.zeros(600 * RATE), *noises, *(noise * 0.015 / level(noise) for noise in noises)]
        false = [event for sound in sounds for event in captions(sound, live=True) if event.text]
        print(f"Captions for noise and silence: {len(false)}", *false)
        passed.append(not false)
    sys.exit(not all(passed))


class Watch(Listener):
    def __init__(self) -> None:
        self.events: list[tuple[float, Event]] = []
        self.spoke_at: list[float] = []
        self._speaking = False

    def on_event(self, event: Event) -> None:
        if event.text and event.kind != "partial":
            self.events.append((time.monotonic(), event))

    def on_status(self, status: Status) -> None:
        if status.speaking and not self._speaking:
            self.spoke_at.append(time.monotonic())
        self._speaking = status.speaking

    def times(self, *kinds: str) -> np.ndarray:
        return np.array([at for at, event in self.events if event.kind in kinds] + [np.inf])


def trimmed(speech: np.ndarray) -> np.ndarray:
    """To its first and last 20 ms within 25 dB of the loudest."""
    blocks = speech.reshape(-1, BLOCK_BYTES // 2)
    loud = np.flatnonzero((power := (blocks**2).mean(1)) > power.max() / 10**2.5)
    return blocks[loud[0] : loud[-1] + 1].ravel()


def family() -> list[int]:
    children = (path.read_text().split() for path in Path("/proc/self/task").glob("*/children"))
    workers = [int(pid) for pids in children for pid in pids]
    return [int(Path("/proc/self").readlink().name), *(x for x in workers if b"handspell.speech" in _command_of(x))]


def _command_of(pid: int) -> bytes:
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


def play(path: Path, camera: Loop, spells: bool) -> tuple[Watch, float, list[float], list[float]]:
    """What happened, when the sound began, each frame's delay in ms, and each second's memory."""
    settings = (
        Settings()
        .changed("hearing", microphone=str(path))
        .changed("speech", card="null", speak="words" if spells else "nothing")
    )
    settings = settings.changed("spelling", always=spells).changed("web", conversation_minutes=0)
    service, watch, delays, memory = Service(settings, make_camera=lambda: camera), Watch(), [], []
    record = service.budget.record

    def timed(delivered: float, began: float, ended: float) -> None:
        delays.append(1000 * (ended - delivered))
        record(delivered, began, ended)

    service.budget.record = timed
    service.broadcast.add(watch)
    service.broadcast.add(CaptionServer(service, WebSettings(port=0)))
    service.start()
    service.call(lambda: service.modes.set_listening(True))
    while not service.hearing.is_open:
        time.sleep(0.002)
    began, cpu = time.monotonic() - 0.02, {pid: cpu_seconds(pid) for pid in family()}
    while not service.hearing.file_ended:
        if fault := service.status.faults.get("recogniser"):
            raise click.ClickException(f"{fault} Resident until then, at most: {max(memory, default=0):.0f} MB.")
        time.sleep(1)
        service.call(lambda: service.modes.set_listening(True))
        memory.append(sum(parts := [resident_mb(pid) for pid in family()]))
    load = np.array([cpu_seconds(pid) - cpu.get(pid, 0) for pid in family()]) / (time.monotonic() - began)
    print(f"The service and its workers: {np.round(parts)} MB, and {load.round(2)} of a core")
    service.call(lambda: service.modes.speak(LONG_SENTENCE, spelled=False))
    for _ in range(250):  # The voice's peak is brief.
        time.sleep(0.02)
        memory[-1] = max(memory[-1], sum(map(resident_mb, family())))
    service.close()
    return watch, began, delays, memory


def following(times: np.ndarray, moments: Iterable[float]) -> np.ndarray:
    return np.array([times[times > moment].min() - moment for moment in moments])


@main.command()
@click.argument("data", type=Path)
@click.option("--minutes", default=60.0, help="Of talk without a pause, while the hand spells.")
def live(data: Path, minutes: float) -> None:
    def write(name: str, parts: Iterable[bytes]) -> Path:
        Path(folder, name).write_bytes(as_wav(RATE, b"".join(parts)))
        return Path(folder, name)

    clips = [as_samples(trimmed(speech)) for speech, _ in recordings(data)]
    lengths, pause = np.array([len(clip) / 2 / RATE for clip in clips]), bytes(3 * RATE)
    with tempfile.TemporaryDirectory() as folder:
        frames = decode_clip(Path(folder))
        talk = write("talk.wav", clips * int(np.ceil(60 * minutes / lengths.sum())))
        busy, _, delays, memory = play(talk, Loop(frames), spells=True)
        paused = write("turns.wav", [pause, *(clip + pause for clip in clips)])
        turns, began, _, _ = play(paused, Loop(frames), spells=False)
    ends = began + np.cumsum(lengths + 1.5)
    first, final = following(turns.times("hearing", "heard"), ends - lengths), following(turns.times("heard"), ends)
    voice = following(np.array([*busy.spoke_at, np.inf]), busy.times("word")[:-2])
    spelled = [event.text for _, event in busy.events if event.kind in ("word", "unsure")]
    print(
        f"{len(spelled)} words spelled during the talk, of which {sum(x in ('hi', 'world') for x in spelled)} rightly"
    )
    quarters = [float(np.median(part)) for part in np.array_split(memory, 4)]
    passed = [
        report("Speech's start to first words, p95", np.percentile(first, 95), "s", 1),
        report("Its end to the final sentence, p95", np.percentile(final, 95), "s", 0.7),
        report("Word's end to the natural voice, p95", np.percentile(voice, 95), "s", 0.3),
        report("Delivery to decision during talk, p95", np.percentile(delays, 95), "ms", 50),
        report("Resident in all processes, at most", max(memory), "MB", 600),
        report("Its growth, second quarter to last", quarters[3] - quarters[1], "MB", 10),
    ]
    sys.exit(not all(passed) or set(spelled) != {"hi", "world"})


if __name__ == "__main__":
    main()
