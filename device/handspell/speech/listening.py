"""The recogniser's process. Each message is a turn's number and a block of sound, `SKIP`, `FINISH` or `FORGET`.

It answers `READY`, then with the turn's number and each event; `FINISH` is confirmed with None for an event.
"""

import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any

from handspell.errors import HandspellError
from handspell.media.sound import BLOCK_SECONDS
from handspell.speech.worker import serve

READY, SKIP, FINISH, FORGET = "ready", "skip", "finish", "forget"
MAX_BEHIND_SECONDS = 30
NICENESS = 5


def _caption(messages: Iterator[Any]) -> Iterator[object]:
    from handspell.speech.detector import Detector
    from handspell.speech.recogniser import Recogniser
    from handspell.speech.sentences import Sentences

    recogniser, waiting = Recogniser(), queue.Queue[Any](round(MAX_BEHIND_SECONDS / BLOCK_SECONDS))
    sentences = Sentences(recogniser, Detector())

    def collect() -> None:
        for message in messages:
            waiting.put(message)
        waiting.put(None)

    threading.Thread(target=collect, daemon=True).start()
    if sys.platform != "win32":
        os.nice(NICENESS)  # Only now, or a busy board would long stay deaf after a restart.
    yield READY
    for turn, sound in iter(waiting.get, None):
        if waiting.qsize() >= waiting.maxsize - 1:
            raise HandspellError(f"it fell {MAX_BEHIND_SECONDS} s behind. This board may be too slow or too hot.")
        if sound == FORGET:
            recogniser.forget()
            sentences = Sentences(recogniser, Detector())
        elif sound == FINISH:
            yield from ((turn, event) for event in [*sentences.finish(), None])
        else:
            yield from ((turn, event) for event in (sentences.skip() if sound == SKIP else sentences.feed(sound)))
            if waiting.empty():
                yield from ((turn, event) for event in sentences.guess())


if __name__ == "__main__":
    serve(_caption)
