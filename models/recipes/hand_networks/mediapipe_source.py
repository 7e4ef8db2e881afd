"""MediaPipe's hand networks, taken from its wheel without installing it."""

import hashlib
import subprocess
import sys
import zipfile

from models.recipes import CACHE

RELEASE = "mediapipe==0.10.21"
PALM = "palm_detection/palm_detection_lite.tflite"
LANDMARKS = "hand_landmark/hand_landmark_full.tflite"
_SHA256 = {
    PALM: "e9a4aaddf90dda56a87235303cf00e4c2d3fb28725f68fd88772997dac905c18",
    LANDMARKS: "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
}


def original(name: str) -> bytes:
    if not any(CACHE.glob("mediapipe-*.whl")):
        # Any wheel of the release will do, and there is none for Python 3.13.
        wheel = ["--python-version=3.11", "--platform=manylinux_2_28_x86_64", "--only-binary=:all:", "--no-deps"]
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", "-d", CACHE, *wheel, RELEASE], check=True)
    with zipfile.ZipFile(next(CACHE.glob("mediapipe-*.whl"))) as archive:
        content = archive.read(f"mediapipe/modules/{name}")
    if hashlib.sha256(content).hexdigest() != _SHA256[name]:
        raise SystemExit(f"{name} in {CACHE} is not the one from {RELEASE}")
    return content
