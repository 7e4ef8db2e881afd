"""picamera2 0.3.38, as far as Handspell may use it. `Sensor` is the hardware, and what it is pointed at."""

import contextlib
import fcntl
import os
import threading
import time
import types
from collections import deque

import cv2
import numpy as np

RIBBON_CONTROLS = ("FrameDurationLimits", "AeExposureMode", "ExposureTime")
MODULES = {
    "imx219": ((3280, 2464), RIBBON_CONTROLS),
    "imx708": ((4608, 2592), (*RIBBON_CONTROLS, "AfMode", "LensPosition")),
    "usb": ((1280, 720), ("Brightness",)),
}


class Sensor:
    def __init__(self, lock_file, model="imx708", usb_format="YUYV"):
        self.lock_file, self.model, self.usb_format = lock_file, model, usb_format
        self.scene = np.full((360, 640, 3), 120, np.uint8)
        self.clip = deque()
        """Shown before `scene`, one for each capture."""
        self.plugged_in = True
        self.stalled = False
        self.close_hangs = False
        self.frames_sent = 0
        self.camera = None

    def module(self):
        module = types.ModuleType("picamera2")
        module.Picamera2 = type("Picamera2", (Picamera2,), {"sensor": self})
        return module


class Picamera2:
    sensor: Sensor

    @classmethod
    def global_camera_info(cls):
        path = "/base/axi/usb@200000-1:1.0" if cls.sensor.model == "usb" else "/base/soc/i2c0mux/i2c@1/imx@1a"
        return [{"Id": path, "Num": 0, "Model": cls.sensor.model}] if cls.sensor.plugged_in else []

    def __init__(self, camera_num=0, verbose_console=None, tuning=None, allocator=None):
        # Neither end is closed if the rest of this fails.
        reading, self.notifyme_w = os.pipe()
        self.notifymeread, self.is_open = os.fdopen(reading, "rb"), False
        if camera_num >= len(self.global_camera_info()):
            raise RuntimeError(f"No camera number {camera_num} found")
        self._claim = self.sensor.lock_file.open("w")
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)  # One user at a time, in any process.
        except BlockingIOError:
            self._claim.close()
            raise RuntimeError("Camera __init__ sequence did not complete.") from None
        self.sensor_resolution, names = MODULES[self.sensor.model]
        self.camera_controls = dict.fromkeys(names, (0, 32, 0))
        self.controls, self.started = {}, False
        self._config, self._job_is_stuck, self._held, self._stamp = None, False, 0, 0.0
        self.sensor.camera, self.is_open = self, True

    def create_video_configuration(self, main=None, *, buffer_count=6, controls=None, queue=True, sensor=None):
        if unknown := set(main or ()) - {"format", "size", "preserve_ar"}:
            raise ValueError(f"Bad key {unknown}")
        main = {"format": "XBGR8888", "size": (1280, 720)} | (main or {})
        sensor = None if self.sensor.model == "usb" else sensor or {}
        return {"main": main, "sensor": sensor, "buffer_count": buffer_count, "controls": controls or {}}

    def configure(self, camera_config=None):
        if self.started:
            raise RuntimeError("Camera must be stopped before configuring")
        if camera_config["main"]["format"] not in ("XBGR8888", "BGR888", "RGB888", "YUYV", "MJPEG"):
            raise RuntimeError("Bad format")
        if set(camera_config["sensor"] or ()) - {"output_size", "bit_depth"}:
            raise RuntimeError("Unexpected key in the sensor configuration")
        self._config = {**camera_config, "main": dict(camera_config["main"])}
        if self.sensor.model == "usb":
            self._config["main"]["format"] = self.sensor.usb_format
        self.set_controls(camera_config["controls"])

    def camera_configuration(self):
        return self._config

    def set_controls(self, controls):
        if unknown := set(controls) - set(self.camera_controls):
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        self.controls.update(controls)

    def start(self, config=None, show_preview=False):
        self.started = True

    @contextlib.contextmanager
    def captured_request(self, wait=None, flush=None):
        assert wait is None or wait > 0, "wait=0 gives a Job, not a request"
        sensor = self.sensor
        if not self.started or sensor.stalled or not sensor.plugged_in or self._held == self._config["buffer_count"]:
            self._job_is_stuck = True
            threading.Event().wait(wait)
            raise TimeoutError
        time.sleep(max(self._stamp + 1 / 30 - time.monotonic(), 0))
        self._stamp = max(self._stamp + 1 / 30, time.monotonic() - 1 / 30)
        picture = sensor.clip.popleft() if sensor.clip else sensor.scene
        sensor.frames_sent += 1
        self._held += 1
        try:
            yield Request(picture, self._config["main"], self._stamp)
        finally:
            self._held -= 1

    def cancel_all_and_flush(self):
        self._job_is_stuck = False

    def close(self):
        if not self.is_open:
            return
        if self._job_is_stuck or self.sensor.close_hangs:
            threading.Event().wait()
        self.started, self.is_open, self.sensor.camera = False, False, None
        self.notifymeread.close()
        os.close(self.notifyme_w)
        self._claim.close()


class Request:
    def __init__(self, rgb, stream, stamp):
        self._rgb, self._stream, self._stamp = rgb, stream, stamp

    def get_metadata(self):
        return {"SensorTimestamp": int(self._stamp * 1e9)}

    def make_array(self, name):
        if name != "main":
            raise RuntimeError(f"Stream {name!r} is not defined")
        rgb = cv2.resize(self._rgb, self._stream["size"])
        if self._stream["format"] == "YUYV":
            return np.pad(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YUYV), ((0, 0), (0, 32), (0, 0)))
        if self._stream["format"] == "NV12":
            luma, chroma = np.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), [len(rgb)])
            return np.vstack([luma, chroma.reshape(2, -1).T.reshape(chroma.shape)])
        conversion = {"RGB888": cv2.COLOR_RGB2BGR, "XBGR8888": cv2.COLOR_RGB2RGBA}.get(self._stream["format"])
        return rgb if conversion is None else cv2.cvtColor(rgb, conversion)
