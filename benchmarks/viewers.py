"""A room full of viewers on loopback: how soon each gets each word, and what they cost the frames. Linux only.

    python benchmarks/viewers.py [--viewers 200] [--rounds 12]

The service runs in a process of its own, with the real models and speech, a full transcript, and the demo clip
looping in real time. Each round plays the clip once with no viewer and once with all of them, one stalled.
The clip is decoded beforehand, by another process: a camera needs no video decoder, which would add some 45 MB.
"""

import contextlib
import json
import multiprocessing
import os
import re
import selectors
import socket
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import click
import numpy as np
from service import report

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import load_settings
from handspell.events import Event, Word
from handspell.hardware.camera import Frame
from handspell.media import DEMO_CLIP
from handspell.media.videos import read_frames
from handspell.web.captions import MAX_ENTRIES
from handspell.web.pairing import LOOPBACK, Pairing
from handspell.web.server import CaptionServer

SETTLE_SECONDS = 0.5


def _decode(folder: Path) -> None:
    for rgb, seconds in read_frames(DEMO_CLIP):
        np.save(folder / f"{seconds:09.4f}.npy", rgb)


def decode_clip(folder: Path) -> Path:
    """Gives the folder of its frames, each named for its time."""
    (frames := folder / "frames").mkdir()
    decoder = multiprocessing.get_context("spawn").Process(target=_decode, args=(frames,))
    decoder.start()
    decoder.join()
    return frames


class Loop(Listener):
    """A camera that repeats the clip. It stamps frames with the clock, so a word's time is when its frame was due."""

    name = "loop"

    def __init__(self, frames: Path) -> None:
        self._files = sorted(frames.iterdir())
        self._step, self._count, self._began = float(self._files[1].stem) - float(self._files[0].stem), 0, 0.0
        self.words: list[float] = []

    def read(self) -> Frame:
        rgb = np.load(self._files[self._count % len(self._files)])
        self._began = self._began or time.monotonic()
        due = self._began + self._count * self._step
        self._count += 1
        time.sleep(max(due - time.monotonic(), 0))
        return Frame(rgb, due, due, time.monotonic())

    def on_event(self, event: Event) -> None:
        if isinstance(event, Word):
            self.words.append(event.time)


def peak_mb() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def serve(port: int, clip: Path, parent: Connection) -> None:
    settings, camera, frames = (
        load_settings().changed("spelling", always=True).changed("web", port=port),
        Loop(clip),
        [],
    )
    service = Service(settings, make_camera=lambda: camera)
    server, see = CaptionServer(service, settings.web), service.modes.see

    def timed(frame: Frame) -> None:
        see(frame)
        frames.append((frame.captured, time.monotonic() - frame.captured))

    service.modes.see = timed
    for number in range(MAX_ENTRIES):
        server.on_event(Word("word", f"word{number}", 0.0, number, 0.0, 0.9, tuple(f"{c}ord" for c in "abcd"), ()))
    service.broadcast.add(server)
    service.broadcast.add(camera)
    service.start()
    while not frames:
        time.sleep(0.1)
    parent.send("ready")
    while parent.recv() == "count the stalled":
        parent.send(sum(stream.connection.stream.writing() for stream in list(server.site.streams)))
    parent.send((frames, camera.words, peak_mb()))
    service.close()


def connect(port: int, key: str, stalled: bool) -> socket.socket:
    """The stalled viewer asks for the whole transcript, and reads none of it."""
    viewer = socket.create_connection((LOOPBACK, port))
    resume = "Last-Event-ID: earlier-0\r\n" if stalled else ""
    viewer.sendall(f"GET /events?page&key={key} HTTP/1.1\r\nHost: localhost\r\n{resume}\r\n".encode())
    return viewer


def listen(viewers: list[socket.socket], seconds: float) -> list[list[tuple[float, bytes]]]:
    """What each viewer received, and when. It is parsed afterwards, to take little from the service."""
    received: list[list[tuple[float, bytes]]] = [[] for _ in viewers]
    with selectors.DefaultSelector() as selector:
        for viewer, pieces in zip(viewers, received, strict=True):
            selector.register(viewer, selectors.EVENT_READ, pieces)
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            for ready, _ in selector.select(left):
                piece = ready.fileobj.recv(1 << 20)
                ready.data.append((time.monotonic(), piece))
    return received


def arrivals(pieces: list[tuple[float, bytes]]) -> dict[float, float]:
    """When each word arrived, by the word's own time."""
    lines = (
        (at, line) for at, piece in pieces for line in re.findall(rb'data: (\{"kind": "(?:word|unsure)".*)\n', piece)
    )
    return {json.loads(line)["time"]: at for at, line in lines}


@click.command()
@click.option("--viewers", "count", type=click.IntRange(2, 500), default=200)
@click.option("--rounds", type=click.IntRange(1), default=12)
def main(count: int, rounds: int) -> None:
    length = max(seconds for _, seconds in read_frames(DEMO_CLIP))
    with tempfile.TemporaryDirectory() as home:
        os.environ["HANDSPELL_HOME"] = home
        Path(home, "settings.toml").write_text('[speech]\ncard = "null"\n')
        (keys := Pairing()).save()
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        pipe, other_end = multiprocessing.Pipe()
        service = multiprocessing.get_context("spawn").Process(
            target=serve, args=(port, decode_clip(Path(home)), other_end), daemon=True
        )
        service.start()
        other_end.close()
        pipe.recv()
        alone, watched, heard, stalled = [], [], [], []
        for _ in range(rounds):
            time.sleep(SETTLE_SECONDS)
            alone.append(time.monotonic())
            time.sleep(length)
            with contextlib.ExitStack() as room:
                viewers = [room.enter_context(connect(port, keys.viewer_key, not seat)) for seat in range(count)]
                listen(viewers[1:], SETTLE_SECONDS)
                watched.append(time.monotonic())
                received = listen(viewers[1:], length + SETTLE_SECONDS)
                pipe.send("count the stalled")
                stalled.append(pipe.recv())
            heard.append([arrivals(pieces) for pieces in received])
        pipe.send("stop")
        frames, words, resident = pipe.recv()
        service.join()

    def frame_ms(starts: list[float]) -> np.ndarray:
        chosen = [1000 * delay for at, delay in frames if any(0 <= at - start < length for start in starts)]
        return np.array([np.mean(chosen), *np.percentile(chosen, [50, 95])])

    delays = np.array(
        [
            [1000 * (viewer.get(word, np.inf) - word) for viewer in room]
            for start, room in zip(watched, heard, strict=True)
            for word in words
            if 0 <= word - start < length
        ]
    )
    before, after = frame_ms(alone), frame_ms(watched)
    missed = int(np.isinf(delays).sum())
    print(f"{count} viewers, at least {min(stalled)} stalled; {len(delays)} words; {missed} deliveries missed")
    print(f"Frame latency in ms (mean, median, p95): {before.round(2)} alone, {after.round(2)} with viewers")
    passed = [
        report("Frame due to word received, p95", np.percentile(delays, 95), "ms", 100),
        report("The same, for the worst-served viewer", np.percentile(delays, 95, axis=0).max(), "ms", 100),
        *(
            report(f"Rise in {name} frame latency", rise, "%", 10)
            for name, rise in zip(("mean", "median", "p95"), 100 * (after / before - 1), strict=True)
        ),
        report("Resident, at most", resident, "MB", 150),
    ]
    sys.exit(0 if all(passed) and min(stalled) and not missed else 1)


if __name__ == "__main__":
    main()
