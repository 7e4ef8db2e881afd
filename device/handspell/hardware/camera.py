"""Frames from a Raspberry Pi camera, a webcam or a video file, behind one interface."""

import contextlib
import importlib.util
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np

from handspell.errors import HandspellError

WIDTH = 640
FIRST_FRAME_SECONDS = 4.0
FRAME_SECONDS = 1.5
_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_SHORT_EXPOSURE, _MANUAL_FOCUS = 1, 0  # libcamera's values for AeExposureMode and AfMode
_YUV_TO_RGB = {"YUYV": cv2.COLOR_YUV2RGB_YUYV, "NV12": cv2.COLOR_YUV2RGB_NV12}
_NO_CAMERA = "No camera was found. Plug one in; for a ribbon cable, switch off first and check both ends."


class CameraError(HandspellError):
    """The camera is missing, busy, or has stopped."""


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: np.ndarray
    seconds: float
    """The time to give the reader: the sensor's timestamp, or the position in a file."""
    captured: float
    """The sensor's timestamp on the clock of `time.monotonic`, or the nearest that the source can tell."""
    delivered: float
    """When the frame reached this process, on the same clock."""


class Camera(Protocol):
    name: str

    def read(self) -> Frame | None:
        """Waits for the next frame, which is upright RGB. None is the end of a file."""

    def close(self) -> None: ...


def is_file(source: str | int) -> bool:
    return str(source).lower() != "auto" and not str(source).isdecimal()


def open_camera(source: str | int = "auto", rotation: int = 0, focus_metres: float = 0.7) -> Camera:
    """`source` is "auto", a camera's number or a video's path. A video is upright already, and is not turned."""
    if str(source).startswith(("/dev/video", "/dev/v4l/")):
        raise CameraError(f'{source}: give a camera by its number, counting from 0, or as "auto".')
    if is_file(source):
        return VideoFile(str(source))
    index = int(source) if str(source).isdecimal() else None
    if "picamera2" in sys.modules or importlib.util.find_spec("picamera2"):
        return PiCamera(index or 0, rotation, focus_metres)
    return Webcam(index, rotation)


class VideoFile:
    """Plays in real time from the first `read`, so that no frame is lost to start-up."""

    def __init__(self, path: str) -> None:
        from handspell.media.videos import read_frames  # A camera needs no decoder, which takes time and memory.

        self.name = path
        self._frames = read_frames(path)
        self._began: float | None = None

    def read(self) -> Frame | None:
        for rgb, seconds in self._frames:
            if self._began is None:
                self._began = time.monotonic() - seconds
            due = self._began + seconds
            time.sleep(max(due - time.monotonic(), 0))
            return Frame(rgb, seconds, due, time.monotonic())
        return None

    def close(self) -> None:
        self._frames = iter(())


class Webcam:
    """Through OpenCV, where there is no picamera2."""

    def __init__(self, index: int | None, rotation: int) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # Or each retry prints its warnings.
        # A laptop's first video device may be its infrared camera's metadata, so "auto" tries each.
        nodes = [node.name.removeprefix("video") for node in Path("/dev").glob("video*")]
        numbers = sorted(int(node) for node in nodes if node.isdecimal()) or [0]
        for number in numbers if index is None else [min(index, 99)]:
            self._capture = cv2.VideoCapture(number)
            if self._capture.isOpened():
                break
        else:
            on_linux = sys.platform == "linux"
            if on_linux and not nodes:
                raise CameraError(_NO_CAMERA)
            access = "you are in the group `video`" if on_linux else "the privacy settings let your terminal use it"
            raise CameraError(
                f"Cannot open camera {'auto' if index is None else index}. Check its number, close other programs "
                f"that use it, and check that {access}."
            )
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WIDTH * 3 // 4)
        self._rotation = rotation
        self.name = f"webcam {number}"

    def read(self) -> Frame:
        arrived, bgr = self._capture.read()
        if not arrived:
            raise CameraError("The camera stopped sending pictures. Check its cable.")
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return _live_frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), stamp, self._rotation)

    def close(self) -> None:
        self._capture.release()


class PiCamera:
    """A ribbon or USB camera through picamera2, whose failures come as many types of exception."""

    def __init__(self, index: int, rotation: int, focus_metres: float) -> None:
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:WARN")  # Or each start adds a page to the journal.
        try:
            from picamera2 import Picamera2
        except Exception as error:
            raise CameraError(f"picamera2 does not load ({error}). Run install.sh again.") from error
        self._camera: Any = None
        self._rotation = rotation
        self._patience = FIRST_FRAME_SECONDS
        try:
            cameras = Picamera2.global_camera_info()
            if index >= len(cameras):
                wrong_number = f"There is no camera {index}. Choose from 0 to {len(cameras) - 1}."
                raise CameraError(wrong_number if cameras else _NO_CAMERA)
            self.name = cameras[index].get("Model", f"camera {index}")
            # In two steps, so that `close` can free what a failed constructor leaves open.
            self._camera = Picamera2.__new__(Picamera2)
            self._camera.__init__(index)
            self._start("/usb" in cameras[index]["Id"], focus_metres)
        except CameraError:
            raise
        except Exception as error:
            with contextlib.suppress(CameraError):
                self.close()
            raise CameraError(f"Cannot start the camera ({error}). Close other programs that use it.") from error

    def _start(self, usb: bool, focus_metres: float) -> None:
        camera = self._camera
        if usb:
            config = camera.create_video_configuration(main={"format": "YUYV", "size": (WIDTH, WIDTH * 3 // 4)})
        else:
            # Left to itself, libcamera picks a mode that sees only the middle of the scene. BGR888 is R, G, B.
            width, height = camera.sensor_resolution
            config = camera.create_video_configuration(
                main={"format": "BGR888", "size": (WIDTH, round(WIDTH * height / width / 2) * 2)},
                sensor={"output_size": (width // 2, height // 2)},
            )
        camera.configure(config)
        self._stream = camera.camera_configuration()["main"]
        if self._stream["format"] not in ("BGR888", "MJPEG", *_YUV_TO_RGB):
            raise ValueError(f"its format, {self._stream['format']}, is not supported")
        wanted = {"AeExposureMode": _SHORT_EXPOSURE, "AfMode": _MANUAL_FOCUS, "LensPosition": 1 / focus_metres}
        camera.set_controls({name: value for name, value in wanted.items() if name in camera.camera_controls})
        camera.start()

    def read(self) -> Frame:
        try:
            with self._camera.captured_request(wait=self._patience) as request:
                picture = request.make_array("main")
                stamp = request.get_metadata().get("SensorTimestamp", 0) / 1e9
        except Exception as error:
            raise CameraError("The camera stopped sending pictures. Check its cable.") from error
        self._patience = FRAME_SECONDS
        if conversion := _YUV_TO_RGB.get(self._stream["format"]):  # Its rows may be padded.
            picture = cv2.cvtColor(picture[:, : self._stream["size"][0]], conversion)
        return _live_frame(picture, stamp, self._rotation)

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if not camera:
            return
        try:
            camera.cancel_all_and_flush()  # Or `close` waits for ever behind a capture that timed out.
            camera.close()  # With no `stop` first: that would wait for picamera2's thread, which unplugging can end.
        except Exception as error:
            raise CameraError(f"The camera did not close ({error}). Check its cable.") from error
        finally:
            _close_pipe(camera)


def _close_pipe(camera: Any) -> None:
    """picamera2 makes a pipe before it opens the camera, and closes it only after closing an open one."""
    if (pipe := getattr(camera, "notifymeread", None)) and not pipe.closed and not camera.is_open:
        pipe.close()
        os.close(camera.notifyme_w)


def _live_frame(rgb: np.ndarray, stamp: float, rotation: int) -> Frame:
    now = time.monotonic()
    # Some drivers give no timestamp, and after a suspend some give one from a clock that kept running.
    captured = stamp if 0 <= now - stamp < 1 else now
    return Frame(cv2.rotate(rgb, _ROTATIONS[rotation]) if rotation else rgb, captured, captured, now)
