"""The real picamera2 on libcamera's virtual pipeline, which scripts/check-camera installs.

Only what that pipeline or this machine lacks is supplied: a screen, a raw sensor mode and a DMA heap.
"""

import errno
import logging
import os
import sys
import threading
import types
from pathlib import Path

import cv2
import libcamera

from fakes import wait_for

CONFIGURATION = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")
SENSOR, OUTPUT = (1280, 720), (640, 360)


class VirtualSensor:
    """Stalls and is unplugged as `fakes.camera.Sensor` is."""

    def __init__(self, scene, folder, monkeypatch):
        self.stalled, self._plugged_in, self._unqueued = False, True, []
        cv2.imwrite(str(folder / "scene.jpg"), scene[..., ::-1])
        sizes = ", ".join(
            f"{{width: {width}, height: {height}, frame_rates: [30]}}" for width, height in (SENSOR, OUTPUT)
        )
        CONFIGURATION.write_text(f"Virtual0:\n  supported_formats: [{sizes}]\n  frames: {{path: {folder}/scene.jpg}}\n")
        monkeypatch.setitem(sys.modules, "kms", types.SimpleNamespace(PixelFormats=_AnyFormat()))
        from picamera2 import Picamera2

        monkeypatch.setattr(Picamera2, "_get_raw_modes", lambda _: [{"format": "NV12", "size": SENSOR}])
        _allocate_in_memory(monkeypatch)

        # The virtual pipeline still reads a request just after completing it, so none may be freed until it stops.
        def queue_request(camera, request, queue=libcamera.Camera.queue_request):
            if self._plugged_in and not self.stalled:
                return queue(camera, request)
            self._unqueued.append(request)
            if not self._plugged_in:
                raise RuntimeError(f"Failed to queue request: {os.strerror(errno.ENODEV)}")

        def stop(camera, stop=libcamera.Camera.stop):
            stop(camera)
            self._unqueued.clear()

        monkeypatch.setattr(libcamera.Camera, "queue_request", queue_request)
        monkeypatch.setattr(libcamera.Camera, "stop", stop)
        # pytest would keep the traceback of picamera2's thread, and with it the buffers.
        monkeypatch.setattr(threading, "excepthook", lambda _: None)
        monkeypatch.setattr(logging.getLogger("picamera2.previews.null_preview"), "disabled", True)

    def _plug(self, plugged_in):
        """Unplugging returns once picamera2's own thread has met the error, which ends that thread."""
        self._plugged_in = plugged_in
        wait_for(lambda: plugged_in or self._unqueued)

    plugged_in = property(fset=_plug)


class _AnyFormat:
    def __getattr__(self, name):
        return name


def _allocate_in_memory(monkeypatch):
    from picamera2.allocators import dmaallocator
    from picamera2.dma_heap import UniqueFD

    class Heap:
        def alloc(self, name, size):
            descriptor = os.memfd_create(name)
            os.ftruncate(descriptor, size)
            return UniqueFD(descriptor)

        def close(self):
            pass

    def nv12_buffer(planes):
        """picamera2 makes one plane, and the virtual pipeline fills two."""
        [luma], chroma = planes, libcamera.FrameBuffer.Plane()
        luma.length = luma.length * 2 // 3
        chroma.fd, chroma.offset, chroma.length = luma.fd, luma.length, luma.length // 2
        return libcamera.FrameBuffer([luma, chroma])

    nv12_buffer.Plane = libcamera.FrameBuffer.Plane
    monkeypatch.setattr(dmaallocator, "DmaHeap", Heap)
    monkeypatch.setattr(dmaallocator, "fcntl", types.SimpleNamespace(ioctl=lambda *_: 0))
    monkeypatch.setattr(dmaallocator, "libcamera", types.SimpleNamespace(FrameBuffer=nv12_buffer))
