"""scripts/check-camera also runs the tests that take `sensor` on the real picamera2."""

import contextlib
import gc
import os
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from fakes.camera import Sensor

from handspell.hardware import camera
from handspell.hardware.camera import CameraError, open_camera

ORANGE = (230, 120, 20)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    def plug_in(*arguments):
        sensor = Sensor(tmp_path / "camera", *arguments)
        sensor.scene = np.full((360, 640, 3), ORANGE, np.uint8)
        monkeypatch.setitem(sys.modules, "picamera2", sensor.module())
        return sensor

    return plug_in


@pytest.fixture(params=["fake", "virtual"] if "HANDSPELL_VIRTUAL_CAMERA" in os.environ else ["fake"])
def sensor(request, plug_in, tmp_path, monkeypatch):
    """It sees orange, with a black corner at the top left."""
    scene = np.full((360, 640, 3), ORANGE, np.uint8)
    scene[:32, :32] = 0
    if request.param == "virtual":
        from fakes.virtual_camera import VirtualSensor

        return VirtualSensor(scene, tmp_path, monkeypatch)
    sensor = plug_in()
    sensor.scene = scene
    return sensor


def open_descriptors():
    gc.collect()
    return len(list(Path("/dev/fd").iterdir()))


@pytest.mark.parametrize(
    ("model", "mode", "height", "focus"),
    [("imx219", (1640, 1232), 480, {}), ("imx708", (2304, 1296), 360, {"AfMode": 0, "LensPosition": 2.0})],
)
def test_a_ribbon_camera_sees_the_whole_scene_in_rgb_and_in_focus(plug_in, model, mode, height, focus):
    sensor = plug_in(model)
    with contextlib.closing(open_camera(focus_metres=0.5)) as opened:
        frame = opened.read()
        assert sensor.camera.camera_configuration()["sensor"] == {"output_size": mode}
        assert sensor.camera.controls == {"AeExposureMode": 1, **focus}
    assert frame.rgb.shape == (height, 640, 3) and tuple(frame.rgb[0, 0]) == ORANGE
    assert frame.seconds == frame.captured < frame.delivered <= time.monotonic()


@pytest.mark.parametrize("usb_format", ["YUYV", "MJPEG", "NV12"])
def test_a_usb_camera_gives_rgb_in_each_format(plug_in, usb_format):
    plug_in("usb", usb_format)
    with contextlib.closing(open_camera()) as opened:
        rgb = opened.read().rgb
    assert rgb.shape == (480, 640, 3) and np.allclose(rgb, ORANGE, atol=3)


def test_frames_come_in_rgb_with_the_sensors_times_and_turn_clockwise(sensor):
    with contextlib.closing(open_camera(rotation=90)) as opened:
        first, second = opened.read(), opened.read()
    assert first.rgb.shape == (640, 360, 3) and first.rgb[0, -1].max() < 20
    assert np.allclose(first.rgb[0, 0], ORANGE, atol=20)
    assert first.seconds < second.seconds <= second.delivered


@pytest.mark.parametrize(("part", "broken"), [("stalled", True), ("plugged_in", False)])
def test_a_camera_that_stalls_or_is_unplugged_times_out_closes_and_opens_again(sensor, monkeypatch, part, broken):
    monkeypatch.setattr(camera, "FRAME_SECONDS", 0.05)
    left_open = []
    for _ in range(3):
        with contextlib.closing(open_camera()) as opened:
            opened.read()
            setattr(sensor, part, broken)
            for _ in range(7):  # More than it has buffers.
                with contextlib.suppress(CameraError):
                    opened.read()
            with pytest.raises(CameraError, match="cable"):
                opened.read()
        setattr(sensor, part, not broken)
        left_open.append(open_descriptors())
    assert left_open[2] <= left_open[1]


def test_retries_on_a_busy_camera_leave_nothing_open_and_its_owner_undisturbed(sensor):
    with contextlib.closing(open_camera()) as owner:
        owner.read()
        before = open_descriptors()
        for _ in range(5):
            with pytest.raises(CameraError, match="other programs"):
                open_camera()
        assert open_descriptors() <= before and owner.read()


def test_a_busy_or_wrongly_numbered_camera_is_named(sensor):
    with contextlib.closing(open_camera("0")), pytest.raises(CameraError, match="other programs"):
        open_camera()
    with pytest.raises(CameraError, match="no camera 3"):
        open_camera(3)
    with pytest.raises(CameraError, match="by its number"):
        open_camera("/dev/video0")


def test_a_laptops_webcam_gives_rgb_until_it_is_unplugged(monkeypatch):
    class VideoCapture:
        def __init__(self, index):
            self.pictures = [np.full((480, 640, 3), ORANGE[::-1], np.uint8)] if index == 1 else []

        def isOpened(self):
            return bool(self.pictures)

        def read(self):
            return (True, self.pictures.pop()) if self.pictures else (False, None)

        def get(self, *_):
            return -1.0

        set = release = get

    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    with pytest.raises(CameraError):
        camera.Webcam(0, rotation=0)
    webcam = camera.Webcam(1, rotation=0)
    frame = webcam.read()
    assert tuple(frame.rgb[0, 0]) == ORANGE and frame.captured == frame.delivered
    with pytest.raises(CameraError, match="stopped"):
        webcam.read()


def test_a_file_keeps_its_own_times_and_starts_when_first_read(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
    for _ in range(3):
        writer.write(np.zeros((48, 64, 3), np.uint8))
    writer.release()
    opened = open_camera(str(tmp_path / "clip.mp4"))
    began = time.monotonic()
    frames = list(iter(opened.read, None))
    assert [frame.seconds for frame in frames] == pytest.approx([0, 0.1, 0.2])
    assert all(frame.delivered >= began + frame.seconds for frame in frames)
