"""A stand-in for a slow board: the word videos on a simulated clock, with each inference charged ten times over.

    python benchmarks/slow_board.py DATA [--slower 10] [--budget-ms 50]

As in the service, only the newest frame is read, and the budget sheds work. The exit status is 1 if a target is missed.
"""

import sys
import time
from pathlib import Path
from unittest import mock

import click
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from rapidfuzz.distance import Levenshtein

from handspell import Reader
from handspell.appliance.budget import DEFAULT_MS, Budget
from handspell.dataset import listed_clips
from handspell.events import transcript
from handspell.media.videos import read_frames

FLUENT = "v02"
MAX_RISE_POINTS = 3


class Board:
    def __init__(self, slower: float, budget_ms: float) -> None:
        self.slower, self.reader, self.budget = slower, Reader(), Budget(budget_ms)
        self.now = 0.0
        self.delays: list[float] = []
        self.levels: list[int] = []

    def read(self, frames: list[tuple[np.ndarray, float]]) -> str:
        invoke, began, events = Interpreter.invoke, self.now, []

        def slowly(interpreter: Interpreter) -> None:
            before = time.thread_time()
            invoke(interpreter)
            self.now += (self.slower - 1) * (time.thread_time() - before)

        with mock.patch.object(Interpreter, "invoke", slowly):
            for n, (rgb, seconds) in enumerate(frames):
                if n + 1 < len(frames) and began + frames[n + 1][1] <= self.now:
                    continue
                self.now = taken = max(self.now, began + seconds)
                if not self.budget.admits(began + seconds, taken):
                    continue
                before = time.thread_time()
                events += self.reader.feed(rgb, seconds)
                self.now += time.thread_time() - before
                self.budget.record(began + seconds, taken, self.now)
                self.delays.append(1000 * (self.now - began - seconds))
                self.levels.append(self.reader.tracker.shed)
                self.reader.tracker.shed = self.budget.shed
        return transcript(events + self.reader.finish())


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--slower", type=click.FloatRange(1), default=10.0)
@click.option("--budget-ms", type=click.FloatRange(1), default=DEFAULT_MS)
def main(data: Path, slower: float, budget_ms: float) -> None:
    clips = [clip for clip in listed_clips(data) if clip.kind == "word"]
    boards, rows, total = (Board(1, budget_ms), Board(slower, budget_ms)), [], 0
    for clip in clips:
        frames = list(read_frames(clip.path))
        total += len(frames)
        rows.append([Levenshtein.distance(clip.text, board.read(frames)) for board in boards])
    errors, letters = np.array(rows), sum(len(clip.text) for clip in clips)
    for board, wrong in zip(boards, errors.T, strict=True):
        print(
            f"{board.slower:g} x: p95 {np.percentile(board.delays, 95):.1f} ms of {budget_ms:g}, "
            f"{1 - len(board.delays) / total:.1%} of {total:,} frames dropped, "
            f"frames at each level {np.bincount(board.levels).tolist()}, {wrong.sum()} errors in {letters} letters, "
            f"{wrong[[clip.signer == FLUENT for clip in clips]].sum()} of them the fluent signer's"
        )
    rise = 100 * (errors[:, 1].sum() - errors[:, 0].sum()) / letters
    print(f"Character error changes by {rise:+.1f} points; the limit is +{MAX_RISE_POINTS}")
    sys.exit(0 if rise <= MAX_RISE_POINTS and np.percentile(boards[1].delays, 95) <= budget_ms else 1)


if __name__ == "__main__":
    main()
