"""`Reader.feed` beside stock MediaPipe Hands, on the same decoded frames. Linux only.

    PYTHONPATH=. .venv/bin/python benchmarks/stock.py DATA [--every 1]    # after scripts/test

DATA holds videos/ and dictionary/. CPU time is that of all threads. The exit status is 1 if a target is missed.
"""

import itertools
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import click
import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from reference import MEDIAPIPE_MODULES, Found, Reference, reference_process

from handspell import Reader
from handspell.dataset import listed_clips
from handspell.evaluation.scoring import DICTIONARY
from handspell.media.videos import read_frames
from handspell.vision.model import MODELS

from models.recipes.hand_networks.unpacking import unpacked

FLUENT = "v02"
DICTIONARY_EVERY = 16
ROOM = "videos/v08c/negative-head_male.mp4"
FPS = 30
MOVING = 0.5  # The joints' mean speed, in hand lengths a second.
RISE_FRAMES = 6
STOCK = {"default": {}, "fastest": {"model_complexity": 0, "max_num_hands": 1}}
ORIGINALS = {
    "palm": "palm_detection/palm_detection_lite.tflite",
    "palm_live": "palm_detection/palm_detection_lite.tflite",
    "landmarks": "hand_landmark/hand_landmark_full.tflite",
}
Frames = Iterable[tuple[np.ndarray, float]]


def at_640(path: Path) -> list[tuple[np.ndarray, float]]:
    return [
        (cv2.resize(rgb, None, fx=(scale := 640 / max(rgb.shape)), fy=scale), seconds)
        for rgb, seconds in read_frames(path)
    ]


def timed(work: Callable[..., object], *arguments: object) -> tuple[object, tuple[float, float]]:
    """The result, with its CPU and elapsed milliseconds."""
    cpu, wall = time.process_time(), time.perf_counter()
    result = work(*arguments)
    return result, (1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - wall))


def race(reader: Reader, stock: Reference, frames: Frames) -> dict[str, np.ndarray]:
    """Each system's times for each frame, and whether the hand moved, as stock's default sees it."""
    frames = list(frames)
    times = {"ours": np.array([timed(reader.feed, *frame)[1] for frame in frames])}
    reader.finish()
    for name, options in STOCK.items():
        stock.start_hands(**options)
        stock.find_hands(np.zeros_like(frames[0][0]))  # Its first frame loads the graph.
        results = [stock.find_hands(rgb) for rgb, _ in frames]
        times[name] = np.array([(found.cpu_ms, found.elapsed_ms) for found in results])
        if name == "default":
            times["moving"] = moving(results)
    return times


def moving(results: list[Found]) -> np.ndarray:
    points = np.full((len(results), 21, 2), np.nan)
    for row, found in zip(points, results, strict=True):
        if len(found.hands):
            row[:] = min(found.hands, key=lambda hand: hand[0, 1])  # The highest wrist.
    steps = np.linalg.norm(np.diff(points, axis=0, prepend=np.nan), axis=2).mean(1)
    return steps * FPS / (2 * np.linalg.norm(points[:, 9] - points[:, 0], axis=1)) > MOVING


def check(name: str, value: float, limit: float) -> bool:
    print(f"  {name:<44}{value:8.3f}  limit {limit:.3f}  {'met' if value <= limit else 'MISSED'}", flush=True)
    return value <= limit


def compare(title: str, times: dict[str, np.ndarray], limits: dict[str, float], only: object = ...) -> list[bool]:
    cpu = {name: times[name][only, 0].mean() for name in ("ours", *STOCK)}
    print(f"{title}, {len(times['ours'][only, 0]):,} frames. CPU ms:", *(f"{n} {ms:.2f}" for n, ms in cpu.items()))
    return [check(f"ours / {name}", cpu["ours"] / cpu[name], limit) for name, limit in limits.items()]


def words(reader: Reader, stock: Reference, clips: list, dictionary: list) -> list[bool]:
    parts = defaultdict(list)
    for clip in clips + dictionary:
        times = race(reader, stock, at_640(clip.path))
        groups = {"fluent": clip.signer == FLUENT, "dictionary": clip in dictionary}
        for name, values in (times | {name: np.full(len(times["ours"]), x) for name, x in groups.items()}).items():
            parts[name].append(values)
    times = {name: np.concatenate(values) for name, values in parts.items()}
    met = compare(f"{len(clips)} word videos", times, {"fastest": 0.22, "default": 0.06}, ~times["dictionary"])
    limits = {"fastest": 0.33, "default": 0.125}
    met += compare("Their fluent signer", times, limits, times["fluent"])
    met += compare(f"{len(dictionary)} of the dictionary's words", times, limits, times["dictionary"])
    met += compare("A moving hand", times, limits, times["moving"])
    for column, clock in enumerate(("CPU", "Elapsed")):
        ours, stock = np.percentile(times["ours"][:, column], 99), np.median(times["default"][:, column])
        print(f"{clock} ms: our p99 {ours:.2f}, default's median {stock:.2f}")
        met.append(check("our p99 / default's median", ours / stock, 1))
    return met


def filmed(pictures: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, float]]:
    """Adds sensor noise, and the bands that 100 Hz light leaves under a rolling shutter."""
    chance = np.random.default_rng(0)
    for n, rgb in enumerate(pictures):
        exposed = n / FPS + np.linspace(0, 0.03, len(rgb), dtype=np.float32)[:, None, None]
        lit = rgb * (1 + 0.05 * np.sin(2 * np.pi * 100 * exposed)) + 4 * chance.standard_normal(rgb.shape, np.float32)
        yield lit.clip(0, 255).astype(np.uint8), n / FPS


def empty_room(reader: Reader, stock: Reference, room: list[tuple[np.ndarray, float]]) -> list[bool]:
    stamps = np.array([seconds for _, seconds in room])
    there_and_back = stamps[-1] - np.abs(np.arange(10 * FPS) / FPS % (2 * stamps[-1]) - stamps[-1])
    scenes = {
        "sitting still": [room[0][0]] * (10 * FPS),
        "moving as filmed": [room[index][0] for index in np.searchsorted(stamps, there_and_back)],
    }
    limits = {"fastest": 0.05, "default": 0.02}
    races = {name: race(reader, stock, filmed(scene)) for name, scene in scenes.items()}
    return [met for name, times in races.items() for met in compare(f"No hand, {name}", times, limits)]


def cut_out_hand(reader: Reader, path: Path) -> np.ndarray:
    seen = []
    for rgb, seconds in at_640(path):
        reader.feed(rgb, seconds)
        if reader.hand and reader.speller.spelling:
            seen.append((rgb, reader.hand.region))
    reader.finish()
    rgb, region = seen[len(seen) // 2]
    return region.crop(rgb, 180)


def milliseconds_to_find(reader: Reader, before: np.ndarray, after: np.ndarray, hand: np.ndarray, wait: int) -> float:
    """The room changes, and at once a hand rises into it. Counted from the first frame that shows the whole hand."""
    pictures = [before] * wait + [after] * 2
    for step in range(1, FPS + 1):
        shown = len(hand) * min(step, RISE_FRAMES) // RISE_FRAMES
        pictures.append(after.copy())
        pictures[-1][-shown:, 40 : 40 + len(hand)] = hand[:shown]
    whole = (wait + 1 + RISE_FRAMES) / FPS
    reader.finish()
    for rgb, seconds in filmed(pictures):
        _, (_, elapsed) = timed(reader.feed, rgb, seconds)
        if seconds >= whole and reader.hand and reader.hand.region.holds(130, len(rgb) - 90, 0.5):
            return 1000 * (seconds - whole) + elapsed
    return np.inf


def entering(reader: Reader, room: np.ndarray, clips: list) -> list[bool]:
    hands = [cut_out_hand(reader, clip.path) for clip in {clip.signer: clip for clip in clips}.values()]
    changes = {
        "a quiet room": room,
        "an exposure step": cv2.convertScaleAbs(room, alpha=1.4),
        "a bump": np.roll(room, (9, 14), (0, 1)),
    }
    met = []
    for name, after in changes.items():
        waits = itertools.product(hands, (60, 67))
        delays = [milliseconds_to_find(reader, room, after, hand, wait) for hand, wait in waits]
        print(f"A hand enters after {name}. Found in ms:", *(f"{delay:.0f}" for delay in delays))
        met.append(check("worst, ms", max(delays), 100))
    reader.finish()
    return met


def as_float(content: bytes) -> bytes:
    """One of our own int8 networks, with the same weights in float."""
    model = unpacked(content)
    for tensor in model.subgraphs[0].tensors:
        if (scales := tensor.quantization) and scales.scale is not None:
            if (buffer := model.buffers[tensor.buffer]).data is not None:
                values = buffer.data.view(np.int8 if tensor.type == schema.TensorType.INT8 else np.int32)
                steps = scales.scale.reshape(-1, *[1] * (len(tensor.shape) - 1 - scales.quantizedDimension))
                buffer.data = (values.reshape(tensor.shape) * steps).astype(np.float32).ravel().view(np.uint8)
            tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def float_against_int8() -> None:
    for path in sorted(MODELS.glob("*.tflite")):
        name, shipped = path.stem, path.read_bytes()
        exact = (MEDIAPIPE_MODULES / ORIGINALS[name]).read_bytes() if name in ORIGINALS else as_float(shipped)
        pair = [Interpreter(model_content=content, num_threads=1) for content in (exact, shipped)]
        for network in pair:
            network.allocate_tensors()
            network.tensor(network.get_input_details()[0]["index"])().fill(1)
        full, int8 = np.median([[timed(network.invoke)[1][0] for network in pair] for _ in range(40)], 0)
        print(f"The {name} network, CPU ms: float {full:.3f}, int8 {int8:.3f}, int8 / float {int8 / full:.2f}")


def memory(clip: Path) -> bool:
    """In a fresh process, which reports its own peak: a child's ru_maxrss starts from its parent's."""
    script = (
        "import sys; from handspell import Reader; from handspell.media.videos import read_frames; reader = Reader()\n"
        "for frame in read_frames(sys.argv[1]): reader.feed(*frame)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    print("A process that decodes and reads one video")
    return check("peak resident, MB", int(subprocess.check_output([sys.executable, "-c", script, clip])) / 976.6, 150)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(1), default=1, help="Take every Nth word, and all the fluent signer's.")
def main(data: Path, every: int) -> None:
    clips = [clip for clip in listed_clips(data) if clip.kind == "word"]
    clips = [clip for n, clip in enumerate(clips) if n % every == 0 or clip.signer == FLUENT]
    dictionary = [clip for clip in listed_clips(data / DICTIONARY) if clip.kind == "word"][:: DICTIONARY_EVERY * every]
    reader, room = Reader(), at_640(data / ROOM)
    float_against_int8()
    met = [memory(clips[-1].path), *entering(reader, room[0][0], clips)]
    with reference_process() as stock:
        met += empty_room(reader, stock, room) + words(reader, stock, clips, dictionary)
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
