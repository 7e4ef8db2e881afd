"""Counts Arm instructions under qemu, for each network and for a frame of the demo clip. Counts are not times.

    sudo scripts/check-arm64              # once, to make the arm64 root
    scripts/train --recipes               # once, for the pip that fetches the float networks
    .venv-train/bin/python benchmarks/arm_counts.py [--frames N]

It needs gcc and Debian's qemu-user, as the static qemu takes no plugins. It counts the working tree's code and models.
A frame's float figure is the same frames and runs, with each hand network's run priced at the float original's count.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from unittest import mock

import click

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(REPOSITORY / "device"), str(REPOSITORY)]  # Ahead of the copy in the root.

import cv2  # noqa: E402
import numpy as np  # noqa: E402
from ai_edge_litert.interpreter import Interpreter  # noqa: E402

from handspell import Reader  # noqa: E402
from handspell.media import DEMO_CLIP  # noqa: E402
from handspell.media.videos import read_frames  # noqa: E402
from handspell.vision import model  # noqa: E402

from models.recipes import CACHE  # noqa: E402
from models.recipes.hand_networks.mediapipe_source import LANDMARKS, PALM, original  # noqa: E402

ROOT = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "handspell/trixie-arm64"
FLOAT = {"palm": PALM, "palm_live": PALM, "landmarks": LANDMARKS, "landmarks_live": LANDMARKS}

LITE = "mediapipe/modules/hand_landmark/hand_landmark_lite.tflite"


def emulate(root: Path, cpu: str) -> int:
    """Runs this script again, inside the root."""
    for name in FLOAT.values():
        original(name)  # The root has no pip to fetch them with.
    major = int(re.findall(r"\d+(?=\.)", subprocess.check_output(["qemu-aarch64", "--version"], text=True))[0])
    with tempfile.TemporaryDirectory() as scratch:
        plugin, counter = Path(scratch, "count.so"), Path(scratch, "counter")
        source, api = Path(__file__).with_name("count_instructions.c"), 1 if major < 9 else 2
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", f"-DAPI_VERSION={api}", source, "-o", plugin], check=True)
        counter.write_bytes(bytes(8))
        settings = {"QEMU": f"qemu-aarch64 -plugin {plugin}", "CPU": cpu, "COUNTER": str(counter)}
        environment = os.environ | settings | {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        return subprocess.run([root / "python", __file__, *sys.argv[1:]], env=environment).returncode


class Meter:
    def __init__(self) -> None:
        self._count = np.memmap(os.environ["COUNTER"], np.uint64, "r")

    def millions(self) -> float:
        return int(self._count[0]) / 1e6

    def one_run(self, content: bytes) -> float:
        network = Interpreter(model_content=content, num_threads=1)
        network.allocate_tensors()
        network.invoke()  # The first run also sets the network up.
        before = self.millions()
        network.invoke()
        return self.millions() - before


def count_frames(meter: Meter, shipped: dict[str, bytes], limit: int | None) -> tuple[list[float], Counter, str]:
    """The count for each frame, how often each network ran, and what was read."""
    runs: Counter[str] = Counter()

    class Counted(Interpreter):
        def __init__(self, model_content: bytes, **options: object) -> None:
            super().__init__(model_content=model_content, **options)
            self.name = next(name for name, content in shipped.items() if content == model_content)

        def invoke(self) -> None:
            runs[self.name] += 1
            super().invoke()

    with mock.patch.object(model, "Interpreter", Counted):
        reader = Reader()
    frames, events = [], []
    for rgb, seconds in itertools.islice(read_frames(DEMO_CLIP), limit):
        before = meter.millions()
        events += reader.feed(rgb, seconds)
        frames.append(meter.millions() - before)
    return frames, runs, " ".join(event.text for event in events + reader.finish() if event.kind == "word")


def report(cpu: str, limit: int | None) -> None:
    cv2.setNumThreads(0)
    meter = Meter()
    shipped = {path.stem: path.read_bytes() for path in sorted(model.MODELS.glob("*.tflite"))}
    ours = {name: meter.one_run(content) for name, content in shipped.items()}
    floats = {name: meter.one_run(original(source)) for name, source in FLOAT.items()}

    def row(name: str, mine: float, theirs: float | None = None) -> None:
        print(f"{name:<28}{mine:9.2f}" + (f"{theirs:9.2f}{mine / theirs:9.2f}" if theirs else ""), flush=True)

    print(f"Millions of instructions on an emulated {cpu}. These are counts, not times.")
    print(f"{'A run of':<28}{'shipped':>9}{'float':>9}{'ratio':>9}")
    for name, count in ours.items():
        row(f"  {name}", count, floats.get(name))
    with zipfile.ZipFile(next(CACHE.glob("mediapipe-*.whl"))) as wheel:
        row("  the live one, against lite", ours["landmarks_live"], meter.one_run(wheel.read(LITE)))

    frames, runs, text = count_frames(meter, shipped, limit)
    print(f'A frame of Reader.feed, over {len(frames)} frames that read "{text}"')
    # A network's count does not depend on the picture, so the same runs can be priced at the float networks' counts.
    parts = {name: (n * ours[name], n * floats.get(name, ours[name])) for name, n in runs.most_common()}
    for name, (mine, theirs) in parts.items():
        row(f"  {name}, {runs[name]} runs", mine / len(frames), theirs / len(frames))
    inference, float_inference = np.sum([*parts.values()], 0) / len(frames)
    rest = np.mean(frames) - inference
    row("  the rest", rest, rest)
    row("  mean", inference + rest, float_inference + rest)
    row("  p95", np.percentile(frames, 95))
    row("  worst", max(frames))


@click.command(help=__doc__)
@click.option("--root", type=click.Path(exists=True, file_okay=False, path_type=Path), default=ROOT)
@click.option("--cpu", type=click.Choice(["cortex-a53", "cortex-a72", "cortex-a76"]), default="cortex-a72")
@click.option("--frames", type=click.IntRange(1), help="Only the start of the clip.")
def main(root: Path, cpu: str, frames: int | None) -> None:
    if "COUNTER" not in os.environ:
        sys.exit(emulate(root, cpu))
    report(cpu, frames)


if __name__ == "__main__":
    main()
