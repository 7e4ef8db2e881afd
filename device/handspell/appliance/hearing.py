"""Passes the microphone's sound to the recogniser while the box listens, and restarts either when it fails."""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from handspell.appliance.speech import Speech
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.hardware.microphone import Microphone, SoundFile, is_sound_file, open_microphone
from handspell.speech import catalogue, listening
from handspell.speech.worker import Worker, WorkerError

RETRY_SECONDS = 2.0
STALL_SECONDS = 4.0
ECHO_SECONDS = 0.3
"""For how long the box's own voice is still in the room and in the sound card's buffers."""
_POLL_SECONDS = 0.05
OFF = 'Listening is off, as hearing.microphone is "none".'


class Hearing:
    """The microphone is open only while it is wanted. A file plays once, from when it is first wanted.

    `on_event` gets the `turn` that an event belongs to, which is over once listening has stopped.
    """

    def __init__(self, source: str, speech: Speech, on_event: Callable[[int, Event], None]) -> None:
        self.source, self.turn = source, 0
        self._lacking: str | None = None
        self._unplugged: str | None = None
        self.is_open = self.file_ended = False
        self._speech, self._on_event = speech, on_event
        self._faults: dict[str, str] = {}
        self._worker: Worker | None = None
        self._microphone: Microphone | SoundFile | None = None
        self._wanted = self._has_worked = self._is_sending = self._is_ready = False
        self._moved_at = self._spoke_at = -math.inf
        self._closed, self._nudged = threading.Event(), threading.Event()

    def start(self) -> None:
        for work in self._keep_recogniser, self._keep_microphone:
            threading.Thread(target=work, name="hearing", daemon=True).start()

    def request(self, wanted: bool) -> None:
        """Call it often, from one thread: it also frees whatever has stalled."""
        microphone, worker = self._microphone, self._worker
        if wanted != self._wanted:
            self._wanted = wanted
            self.turn += not wanted
            self._nudged.set()
        if microphone and (not wanted or time.monotonic() - self._moved_at > STALL_SECONDS):
            if wanted and self._is_sending and worker:
                worker.give_up()
            elif not (wanted and is_sound_file(self.source)):
                microphone.stop()

    def fault(self, part: str) -> str | None:
        """Of the "microphone" or the "recogniser"."""
        return self._faults.get(part)

    @property
    def obstacle(self) -> str | None:
        """Why the box cannot listen, where that is no fault: the microphone and the models are optional."""
        return self._lacking or self._unplugged

    @property
    def has_more_to_play(self) -> bool:
        return self._wanted and is_sound_file(self.source) and not (self.file_ended or self._faults or self.obstacle)

    def close(self) -> None:
        self._closed.set()
        self.request(False)
        self._nudged.set()
        if worker := self._worker:
            worker.process.kill()

    def _keep_recogniser(self) -> None:
        pause = RETRY_SECONDS
        while not self._closed.is_set():
            self._lacking = OFF if self.source == "none" else catalogue.what_is_missing(catalogue.RECOGNISER)
            if self._lacking:
                self._faults.clear()
            else:
                try:
                    self._follow_recogniser()
                except WorkerError as error:
                    if self._closed.is_set():
                        return
                    self._faults["recogniser"] = f"The speech recogniser stopped: {error} It is being restarted."
                    self._on_event(self.turn, Event("hearing", "", 0.0))
                # One that cannot even load must not take a core for ever.
                pause, self._is_ready = RETRY_SECONDS if self._is_ready else min(2 * pause, 15 * RETRY_SECONDS), False
            self._closed.wait(pause)

    def _follow_recogniser(self) -> None:
        with contextlib.closing(Worker(listening.__name__)) as worker:
            self._worker = worker
            if self._closed.is_set():
                return
            worker.receive()
            self._is_ready = True
            self._faults.pop("recogniser", None)
            self._nudged.set()
            while True:
                turn, event = worker.receive()
                if event:
                    self._on_event(turn, event)
                else:
                    self.file_ended = is_sound_file(self.source)

    def _keep_microphone(self) -> None:
        while not self._closed.is_set():
            self._nudged.clear()
            if not self._wanted:
                self._unplugged = None
                self._faults.pop("microphone", None)
            if not (self._wanted and self._is_ready and (worker := self._worker)):
                self._nudged.wait()
            elif not self._speech.idle and is_sound_file(self.source):  # Its start would be lost.
                self._closed.wait(_POLL_SECONDS)
            elif self._listen(worker):
                return

    def _listen(self, worker: Worker) -> bool:
        """True once a file has played to its end."""
        turn = self.turn
        try:
            self._moved_at = time.monotonic()
            self._microphone = microphone = open_microphone(self.source)
            worker.send((turn, listening.FORGET))
            for block in microphone.blocks():
                if turn != self.turn or not self._is_ready:
                    return False
                self._pass_on(block, turn, worker)
            if turn == self.turn:
                worker.send((turn, listening.FINISH))
                return True
        except HandspellError as error:
            self.is_open, self._microphone = False, None
            if turn == self.turn:
                worker.send((turn, listening.FINISH))
                if self._has_worked or self.source != "auto":
                    self._faults["microphone"] = str(error)
                else:
                    self._unplugged = str(error)
                self._nudged.wait(RETRY_SECONDS)
        finally:
            self.is_open, self._microphone = False, None
            worker.send((turn, listening.FORGET))
        return False

    def _pass_on(self, block: bytes, turn: int, worker: Worker) -> None:
        self._moved_at = now = time.monotonic()
        self.is_open = self._has_worked = self._is_sending = True
        self._unplugged = None
        self._faults.pop("microphone", None)
        if self._speech.sounding:
            self._spoke_at = now
        worker.send((turn, listening.SKIP if now - self._spoke_at < ECHO_SECONDS else block))
        self._is_sending = False
