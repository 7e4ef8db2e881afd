"""Works on a list's next files on the other cores, while the results are taken in order."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

MOST_WORKERS = 4  # Each has its own networks, and may hold a large picture.


class ReadAhead[T]:
    def __init__(self, make_worker: Callable[[], Callable[[str], T]], paths: Sequence[str]) -> None:
        """A worker is used by one thread at a time."""
        count = min(os.process_cpu_count() or 1, len(paths), MOST_WORKERS)
        self._idle: SimpleQueue[Callable[[str], T]] = SimpleQueue()
        for _ in range(count):
            self._idle.put(make_worker())
        self._pool, self._reach = ThreadPoolExecutor(count), 2 * count
        self._paths, self._places = paths, {path: place for place, path in enumerate(paths)}
        self._started: dict[str, Future[T]] = {}

    def result(self, path: str) -> T:
        """Raises what the worker raised. Files that were passed over are forgotten."""
        place = self._places[path]
        coming = dict.fromkeys(self._paths[place : place + self._reach])
        self._started = {each: self._started.get(each) or self._pool.submit(self._work, each) for each in coming}
        return self._started[path].result()

    def _work(self, path: str) -> T:
        worker = self._idle.get()
        try:
            return worker(path)
        finally:
            self._idle.put(worker)
