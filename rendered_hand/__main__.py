"""`python -m rendered_hand` rebuilds the demo clip, the letter pictures and the alphabet chart. It needs ffmpeg."""

import subprocess
from pathlib import Path

from .performance import spell
from .pictures import SIGNS, chart, sign_picture

DEMO_TEXT = "hi world"


def write_clip(text: str, path: Path) -> None:
    source = "-f rawvideo -pixel_format rgb24 -video_size 640x480 -framerate 30 -i -"
    encoding = "-c:v libx264 -preset slow -crf 24 -pix_fmt yuv420p -threads 1 -movflags +faststart -bitexact"
    frames = b"".join(rgb.tobytes() for rgb, _ in spell(text, fps=30, size=(640, 480)))
    subprocess.run(["ffmpeg", "-v", "error", "-y", *source.split(), *encoding.split(), path], input=frames, check=True)


def rebuild(repository: Path) -> None:
    assets, images = repository / "device/handspell/assets", repository / "docs/images"
    for folder in assets / "letters", images:
        folder.mkdir(parents=True, exist_ok=True)
    write_clip(DEMO_TEXT, assets / "demo.mp4")
    for sign in SIGNS:
        sign_picture(sign, 192).quantize().save(assets / "letters" / f"{sign}.png", optimize=True)
    chart().quantize().save(images / "alphabet.png", optimize=True, dpi=(200, 200))


if __name__ == "__main__":
    rebuild(Path(__file__).parents[1])
