"""Stands in for apt's picamera2 on a Pi with no camera. Like the real one, it works only with apt's numpy."""

import numpy

if not numpy.__file__.startswith("/usr/lib/python3/"):
    raise ValueError("numpy.dtype size changed, may indicate binary incompatibility")


class Picamera2:
    def __init__(self, camera_num=0):
        raise IndexError("list index out of range")

    @staticmethod
    def global_camera_info():
        return []
