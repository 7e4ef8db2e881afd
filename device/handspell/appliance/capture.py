"""The capture thread: it keeps only the newest frame, and reopens a camera that fails."""

import contextlib
import threading
import time
from collections.abc import Callable

from handspell.errors import HandspellError
from handspell.hardware.camera import FIRST_FRAME_SECONDS, Camera, Frame

RETRY_SECONDS = 2.0
SILENT_SECONDS = FIRST_FRAME_SECONDS + 4
GIVE_UP_SECONDS = 30.0
# The first opening also loads picamera2 and libcamera, which a Zero 2 W does slowly, and from a cold card.
LOADING_SECONDS = 30.0


class Capture:
    """A live camera is on only while it is wanted, and for one frame at the start to see that it works.

    A file plays once, wanted or not. `wake` is called when there is something new to look at.
    """

    def __init__(self, open_camera: Callable[[], Camera], is_file: bool, wake: Callable[[], None]) -> None:
        self.ended = False
        self.dropped = 0
        self._open_camera, self._is_file, self._wake = open_camera, is_file, wake
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._error: str | None = None
        self._wanted = self._suspended = self._closed = self._open = self._has_opened = self._has_worked = False
        self._unproven = self._loading = True
        self._heard_at = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def take(self) -> Frame | None:
        with self._changed:
            frame, self._newest = self._newest, None
        return frame

    def request(self, wanted: bool, suspended: bool) -> None:
        with self._changed:
            if (wanted, suspended) != (self._wanted, self._suspended):
                if self._suspended and not suspended:
                    self._heard_at = time.monotonic()
                self._wanted, self._suspended = wanted, suspended
                self._changed.notify_all()

    @property
    def fault(self) -> str | None:
        silent = self._silence() > SILENT_SECONDS
        return self._error or ("The camera does not answer. Check its cable." if silent else None)

    @property
    def needs_restart(self) -> bool:
        """A call into the driver that never returns, or a driver left confused, is cured only by a new process."""
        return self._silence() > GIVE_UP_SECONDS

    def wait_until_released(self, timeout: float) -> bool:
        with self._changed:
            return self._is_file or self._changed.wait_for(lambda: not self._open, timeout)

    def close(self, timeout: float) -> bool:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(timeout)
        return not self._thread.is_alive()

    def _silence(self) -> float:
        expected = self._open or (self._error and not self._suspended)
        allowed = LOADING_SECONDS if self._loading else 0
        return time.monotonic() - self._heard_at - allowed if expected and not self._is_file else 0

    def _should_stream(self) -> bool:
        return not self._closed and (self._is_file or (not self._suspended and (self._wanted or self._unproven)))

    def _run(self) -> None:
        while not self.ended:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._should_stream())
                if self._closed:
                    return
                if not (self._error and self._has_worked):  # No restart helps a camera that was never there.
                    self._heard_at = time.monotonic()
                self._open = True
            try:
                self._stream()
            except HandspellError as error:
                self._error, self._unproven = str(error), True
                self.ended = self._is_file and self._has_opened
            self._wake()
            with self._changed:
                self._open = False
                self._changed.notify_all()
                if self._error:
                    self._changed.wait_for(lambda: self._closed, RETRY_SECONDS)

    def _stream(self) -> None:
        try:
            camera = self._open_camera()
        finally:
            if self._loading:
                self._heard_at, self._loading = time.monotonic(), False
        with contextlib.closing(camera):
            self._has_opened = True
            while self._should_stream():
                frame = camera.read()
                if frame is None:
                    self.ended = True
                    return
                self._heard_at = time.monotonic()
                self._error, self._unproven, self._has_worked = None, False, True
                with self._changed:
                    unread, self._newest = self._newest, frame
                if unread:
                    self.dropped += 1
                else:
                    self._wake()
