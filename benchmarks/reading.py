"""Where `handspell read` spends its time, and whether its memory grows with a video's length.

    python benchmarks/reading.py [--photos 1000] [--minutes 10] [--memory-minutes 60]

The inputs are made with FFmpeg: the demo clip is encoded once, and repeated. A count or length of 0 skips that part.
The exit status is 1 unless decoding and inference take most of the CPU.
"""

import contextlib
import io
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import click
from ai_edge_litert.interpreter import Interpreter

import handspell
from handspell.cli import read
from handspell.media import DEMO_CLIP, movies, photos, reading, videos


class Stopwatch(threading.local):
    """Adds up each thread's CPU time under names. Time in a nested call goes to the inner name only."""

    def __init__(self, seconds: Counter[str], calls: Counter[str]) -> None:
        self.seconds, self.calls = seconds, calls  # All threads share these.
        self._names = ["files and printing"]
        self._last = time.thread_time()

    def lap(self) -> None:
        now = time.thread_time()
        self.seconds[self._names[-1]] += now - self._last
        self._last = now

    def timed(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            self.lap()
            self._names.append(name)
            self.calls[name] += 1
            try:
                return function(*arguments, **options)
            finally:
                self.lap()
                self._names.pop()

        return wrapper


def show_shares(title: str, path: Path) -> bool:
    """True if our own code takes less than half."""
    watch = Stopwatch(Counter(), Counter())

    def open_video(path: str) -> videos.Video | None:
        video = watch.timed("decoding", videos.open_video)(path)
        return video and video._replace(frames=iter(watch.timed("decoding", video.frames.__next__), None))

    with contextlib.ExitStack() as patches:
        for owner, attribute, name in (
            (reading, "load_photo", "decoding"),
            (photos, "resize", "scaling and colour"),
            (movies._View, "shown", "scaling and colour"),
            (Interpreter, "invoke", "inference"),
            (handspell.Reader, "feed", "tracking and spelling"),
            (handspell.PhotoReader, "read", "tracking and spelling"),
        ):
            patches.enter_context(mock.patch.object(owner, attribute, watch.timed(name, getattr(owner, attribute))))
        patches.enter_context(mock.patch.object(read, "open_video", open_video))
        patches.enter_context(contextlib.redirect_stdout(io.StringIO()))
        started, cpu_before = time.perf_counter(), time.process_time()
        read.command.main(["--json", str(path)], standalone_mode=False)
        watch.lap()
        wall, cpu = time.perf_counter() - started, time.process_time() - cpu_before

    watch.seconds["decoding"] += max(cpu - watch.seconds.total(), 0)  # FFmpeg's own threads.
    pictures = watch.calls["tracking and spelling"]
    print(f"{title}: {wall:.1f} s, {pictures / wall:.0f} pictures a second, {cpu / pictures * 1000:.1f} ms of CPU each")
    for name, seconds in watch.seconds.most_common():
        print(f"  {name:<24}{seconds / watch.seconds.total():4.0%}")
    return watch.seconds["decoding"] + watch.seconds["inference"] > watch.seconds.total() / 2


def peak_megabytes(video: Path) -> float:
    """Asks the command itself, since a child's ru_maxrss starts from its parent's."""
    script = (
        "import sys, handspell.cli; handspell.cli.main(sys.argv[1:], standalone_mode=False);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, "read", "--json", video])
    return int(printed.split()[-1]) * 1024 / 1e6


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)


def make_photos(folder: Path, count: int) -> Path:
    folder.mkdir()
    ffmpeg("-stream_loop", -1, "-i", DEMO_CLIP, "-frames:v", count, "-q:v", 3, folder / "%d.jpg")
    return folder


def make_video(path: Path, minutes: float, filters: str) -> Path:
    once = path.with_stem("once")
    quality = "-preset", "veryfast", "-maxrate", "12M", "-bufsize", "12M"
    ffmpeg("-t", minutes * 60, "-i", DEMO_CLIP, "-vf", filters, *quality, once)
    ffmpeg("-stream_loop", -1, "-i", once, "-t", minutes * 60, "-c", "copy", path)
    return path


def wide(rows: int) -> str:
    """With grain, because a clean rendering is far cheaper to decode than a camera's picture."""
    return f"scale=-2:{rows},pad={rows * 16 // 9}:{rows}:-1,noise=alls=6:allf=t"


@click.command(help=__doc__)
@click.option("--photos", "count", default=1000, show_default=True)
@click.option("--minutes", default=10.0, show_default=True, help="Length of the 1080p video.")
@click.option("--memory-minutes", default=60.0, show_default=True, help="Compared with a sixtieth of this.")
def main(count: int, minutes: float, memory_minutes: float) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, met = Path(scratch), []
        if count:
            met.append(show_shares(f"{count:,} photos, 640x480 JPEG", make_photos(folder / "photos", count)))
        if minutes:
            video = make_video(folder / "hd.mp4", minutes, wide(1080))
            met.append(show_shares(f"{minutes:g} min of 1080p H.264", video))
        if memory_minutes:
            for rows in (1080, 2160):
                peak = peak_megabytes(make_video(folder / "large.mp4", 1 / 60, wide(rows)))
                print(f"Peak memory for a second at {rows}p: {peak:.0f} MB")
            lengths = memory_minutes / 60, memory_minutes
            short, long = (peak_megabytes(make_video(folder / "small.mp4", n, "scale=320:-2,fps=15")) for n in lengths)
            print(
                f"Peak memory at 320x240: {short:.0f} MB for {lengths[0]:.2g} min, {long:.0f} MB for {lengths[1]:g} min"
            )
            print(f"  {'ratio':<24}{long / short:.2f}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
