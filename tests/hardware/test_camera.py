import contextlib
import sys
import time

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


@pytest.mark.parametrize("usb_format", ["YUYV", "MJPEG"])
def test_a_usb_camera_gives_rgb_in_either_format(plug_in, usb_format):
    plug_in("usb", usb_format)
    with contextlib.closing(open_camera()) as opened:
        rgb = opened.read().rgb
    assert rgb.shape == (480, 640, 3) and np.allclose(rgb, ORANGE, atol=3)


def test_rotation_is_clockwise(plug_in):
    plug_in().scene[:10, :10] = 0
    with contextlib.closing(open_camera(rotation=90)) as opened:
        rgb = opened.read().rgb
    assert rgb.shape == (640, 360, 3) and not rgb[0, -1].any()


def test_a_stalled_camera_times_out_and_can_be_closed_and_opened_again(plug_in, monkeypatch):
    monkeypatch.setattr(camera, "FIRST_FRAME_SECONDS", 0.01)
    plug_in().stalled = True
    for _ in range(2):
        with pytest.raises(CameraError, match="cable"), contextlib.closing(open_camera()) as opened:
            opened.read()


def test_a_busy_or_wrongly_numbered_camera_is_named(plug_in):
    plug_in()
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
