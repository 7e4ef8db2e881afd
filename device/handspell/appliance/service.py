"""The frame loop. Its thread alone touches the reader; every other thread sends it commands through one queue."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from handspell.appliance.budget import Budget, budget_ms
from handspell.appliance.button import Presses
from handspell.appliance.capture import Capture
from handspell.appliance.file_watch import FileWatcher
from handspell.appliance.hearing import Hearing
from handspell.appliance.listeners import Broadcast
from handspell.appliance.modes import Modes
from handspell.appliance.settings import CameraSettings, Settings, reload_settings
from handspell.appliance.speech import Speech, check_length
from handspell.appliance.status import Mode, Status
from handspell.appliance.systemd import Notifier, is_service
from handspell.errors import HandspellError, ModelError
from handspell.events import Event
from handspell.hardware import board
from handspell.hardware.camera import Camera, CameraError, Frame, is_file, open_camera
from handspell.hardware.microphone import is_sound_file
from handspell.memory import give_back_memory, share_one_heap
from handspell.state import state_dir

if TYPE_CHECKING:
    from handspell.appliance.tutor import Tutor

MAX_WAITING_COMMANDS = 100
CHECK_SECONDS = 5.0
EDIT_SECONDS = 0.5
_IDLE_WAIT_SECONDS, _BUTTON_WAIT_SECONDS = 0.25, 0.02
_CAMERA_CLOSE_SECONDS = 0.4
log = logging.getLogger(__name__)


class Command(StrEnum):
    START = "start"
    STOP = "stop"
    DISCARD = "discard"
    DELETE = "delete"
    SPACE = "space"
    REPEAT = "repeat"


class Service:
    """Add listeners to `broadcast`, call `start`, wait for `finished`, then call `close`.

    `send`, `say`, `button`, `call`, `report`, `suspend` and `resume` are for any thread.
    """

    def __init__(
        self,
        settings: Settings,
        make_reader: Callable[[], "Tutor"] | None = None,
        make_camera: Callable[[], Camera] | None = None,
    ) -> None:
        share_one_heap()
        self._make_reader, self._make_camera = make_reader or self._default_reader, make_camera
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._faults: dict[str, str] = {}
        self._speaking = self._closing = False
        self._checked_at = self._looked_at = -math.inf
        self._watcher = FileWatcher()
        self._notifier = Notifier()
        self._thread = threading.Thread(target=self._run, name="frames", daemon=True)
        self.finished = threading.Event()
        self.error: Exception | None = None
        self.tutor: Tutor | None = None
        self.budget = Budget(budget_ms(settings.latency.budget_ms))
        self.broadcast = Broadcast()
        self.speech = Speech(settings.speech, lambda speaking: self.call(partial(self._set_speaking, speaking)))
        self.modes = Modes(settings, self.speech, self.broadcast.send_event)
        self.capture = self._capture_from(settings.camera)
        self.hearing = self._hearing_from(settings.hearing.microphone)

    @property
    def settings(self) -> Settings:
        """As they are now."""
        return self.modes.settings

    @property
    def status(self) -> Status:
        return self.broadcast.status

    def start(self) -> None:
        self._thread.start()

    def send(self, command: Command) -> None:
        self._refuse_a_flood()
        self.call(getattr(self.modes, Command(command).value))

    def say(self, text: str) -> None:
        check_length(text)
        self._refuse_a_flood()
        self.call(partial(self.modes.say, text))

    @property
    def dropped(self) -> int:
        """Frames that were never read."""
        return self.capture.dropped + self.budget.skipped

    def button(self, down: bool) -> None:
        self.call(partial(self.modes.edge, down, time.monotonic()))

    def call(self, work: Callable[[], object]) -> None:
        """Runs `work` on the frame thread between frames, where it may use `modes` and `modes.reader`."""
        self._inbox.put(work)

    def refresh(self) -> None:
        """On the frame thread: takes up the settings, words, profile and model as they are saved now."""
        old, new = self.settings, reload_settings(self.settings)
        self.modes.settings = new
        if self.tutor:
            self.tutor.refresh(new)
        if new.speech != old.speech:
            self.speech.use(new.speech)
        if new.latency != old.latency:
            self.budget.milliseconds = budget_ms(new.latency.budget_ms)
        if new.button != old.button:
            self.modes.presses = Presses(new.button.hold_seconds)
        if new.camera != old.camera:
            self.modes.lose_sight()
            self.capture.close(_CAMERA_CLOSE_SECONDS)
            self.capture = self._capture_from(new.camera)
            self._announce()  # Tells it, before it starts, whether the service is suspended.
            self.capture.start()
        if new.hearing != old.hearing:
            self.hearing.close()
            self.modes.hear(Event("hearing", "", 0.0))
            self.hearing = self._hearing_from(new.hearing.microphone)
            self.hearing.start()
        if new.spelling.always and not old.spelling.always:
            self.modes.watch()

    def report(self, part: str, problem: str | None) -> None:
        """Shows or clears a fault in one of the parts of BLINK_CODES that the loop does not watch by itself."""
        self.call(partial(self._set_fault, part, problem))

    def suspend(self, timeout: float) -> bool:
        """Lets go of the camera, pins and display. Call `resume` afterwards, even if this gives False."""
        deadline = time.monotonic() + timeout
        announced = threading.Event()
        for work in (self.modes.suspend, self._announce, announced.set):
            self.call(work)
        return (
            announced.wait(timeout)
            and self.capture.wait_until_released(deadline - time.monotonic())
            and self.broadcast.wait_until_read(deadline - time.monotonic(), hardware_only=True)
        )

    def resume(self) -> None:
        self.call(self.modes.begin)

    def close(self) -> bool:
        """Returns within 1.5 s with the lights off. False if some thread is stuck and would hold up a normal exit."""
        self._notifier.send("STOPPING=1")
        self._closing = True
        self.call(lambda: None)
        self.speech.close(0.1)
        self.hearing.close()
        if self._thread.is_alive():
            self._thread.join(0.4)
        return all([self.broadcast.close(0.5), self.capture.close(_CAMERA_CLOSE_SECONDS), not self._thread.is_alive()])

    def _refuse_a_flood(self) -> None:
        if self._inbox.qsize() >= MAX_WAITING_COMMANDS:
            raise HandspellError("Too many commands are waiting. Try again in a moment.")

    def _run(self) -> None:
        try:
            self._boot()
            while not self._closing and not (self.capture.ended and self._wind_down()):
                self._step()
            if self.capture.ended and self.capture.fault:
                raise CameraError(self.capture.fault)
        except Exception as error:
            self.error = error
        finally:
            self.finished.set()

    def _boot(self) -> None:
        self.modes.advance(time.monotonic())
        self._check()
        self.modes.begin()
        self._announce()
        self.capture.start()
        # Also with a fault: the box shows it, and a restart would not mend it.
        self._notifier.send("READY=1")
        if self.modes.reader:
            self.speech.say("ready")
            log.info("Watching." if self.modes.mode is Mode.SPELLING else "Ready. Tap to spell, or run with --always.")
        if self.settings.spelling.always and is_sound_file(self.hearing.source):
            self.modes.set_listening(True)
        self.hearing.start()

    def _step(self) -> None:
        pressed = self.modes.presses.hand_on_button(time.monotonic())
        try:
            self._inbox.get(timeout=_BUTTON_WAIT_SECONDS if pressed else _IDLE_WAIT_SECONDS)()
            for _ in range(self._inbox.qsize()):
                self._announce()
                self._inbox.get()()
        except queue.Empty:
            pass
        now = time.monotonic()
        self.modes.advance(now)
        if (frame := self.capture.take()) and self.budget.admits(frame.delivered, now):
            self._see(frame)
        if now - self._checked_at >= CHECK_SECONDS:
            self._check()
        if now - self._looked_at >= EDIT_SECONDS:
            self._looked_at = now
            if self._watcher.settled(self.settings):
                self.refresh()
        self._watch_parts(now)
        self._announce()
        self._notifier.ping(now)

    def _see(self, frame: Frame) -> None:
        began = time.monotonic()
        self.modes.see(frame)
        if self.modes.frame is not frame:
            return
        was_behind = self.budget.behind
        self.budget.record(frame.delivered, began, time.monotonic())
        if self.tutor:
            self.tutor.reader.tracker.shed = self.budget.shed
        if self.budget.behind and not was_behind:
            log.warning(
                "Cannot keep up: frames take over %g ms, so quick letters may be missed. Check cooling and power.",
                self.budget.milliseconds,
            )
        elif was_behind and not self.budget.behind:
            log.info("Keeping up again.")

    def _wind_down(self) -> bool:
        """At the end of a file: reads the last frame, ends the word, and tells whether all has been said."""
        if frame := self.capture.take():
            self._see(frame)
        if self.capture.fault:
            self.modes.lose_sight()
        self.modes.stop()
        self._announce()
        return self.speech.idle and not self.hearing.has_more_to_play

    def _watch_parts(self, now: float) -> None:
        if self.capture.fault and "camera" not in self._faults:
            self.modes.lose_sight()
        if not self.capture.ended:
            self._set_fault("camera", self.capture.fault)
        self._set_fault("speaker", self.speech.fault)
        for part in "microphone", "recogniser":
            self._set_fault(part, self.hearing.fault(part))
        if self.capture.needs_restart and is_service():
            raise CameraError("The camera has stopped for good, and needs a fresh start.")

    def _check(self) -> None:
        """The slow checks, whose faults mend with no event to say so."""
        self._checked_at = time.monotonic()
        give_back_memory()
        self.budget.feel(board.temperature())
        self._set_fault("disk", board.disk_problem(state_dir()))
        if self.modes.reader:
            return
        try:
            reader = self._make_reader()
        except ModelError as error:
            if is_file(self.settings.camera.source):
                raise
            self._set_fault("models", str(error))
            return
        # A network's first run is its slowest, and would cost the first frames.
        reader.feed(np.full((480, 640, 3), 128, np.uint8), 0.0)
        reader.finish()
        self.modes.reader = reader
        self._set_fault("models", None)
        if self.modes.mode is Mode.READY:
            self.modes.begin()

    def _default_reader(self) -> "Tutor":
        from handspell.appliance.tutor import Tutor

        self.tutor = Tutor(self.settings)
        return self.tutor

    def _capture_from(self, camera: CameraSettings) -> Capture:
        make_camera = self._make_camera or partial(open_camera, camera.source, camera.rotation, camera.focus_metres)
        return Capture(make_camera, is_file(camera.source), wake=lambda: self.call(lambda: None))

    def _hearing_from(self, source: str) -> Hearing:
        def hear(turn: int, event: Event) -> None:
            if hearing is self.hearing and turn == hearing.turn:
                self.modes.hear(event)

        hearing = Hearing(source, self.speech, lambda turn, event: self.call(partial(hear, turn, event)))
        return hearing

    def _set_speaking(self, speaking: bool) -> None:
        self._speaking = speaking

    def _set_fault(self, part: str, problem: str | None) -> None:
        if problem:
            self._faults[part] = problem
        else:
            self._faults.pop(part, None)

    def _announce(self) -> None:
        faults, mode = dict(self._faults), self.modes.mode
        if problems := [*self.settings.problems, *(self.tutor.setup.problems if self.tutor else ())]:
            faults["settings"] = " ".join(problems)
        if self.modes.presses.stuck(self.modes.now):
            faults["button"] = "The button is stuck down. Free it, or check its wires for a short."
        for part, problem in faults.items() - self.status.faults.items():
            log.warning("Fault (%s): %s", part, problem)
        for part in self.status.faults.keys() - faults.keys():
            log.info("Recovered (%s).", part)
        self.capture.request(wanted=mode is Mode.SPELLING, suspended=mode is Mode.SUSPENDED)
        self.hearing.request(self.modes.wants_to_listen)
        self.speech.keep_awake(self.modes.in_conversation)
        listening = self.hearing.is_open and self.modes.wants_to_listen
        status = self.modes.status(self._speaking, faults, self.budget.behind, listening, self.hearing.obstacle)
        self.broadcast.send_status(status)
