"""A small picture of each letter and digit, and the chart of them all."""

from string import ascii_lowercase, digits

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .mesh import unit
from .performance import Performance, movement
from .render import cut_out, joint_pixels, pixels_per_metre, wrist_pixel

SIGNS = ascii_lowercase + digits

_CANVAS = (1400, 1400)  # Drawn large and then shrunk, for smooth edges.
_SIDE_METRES = 0.24
_TRACED_TIPS = {"j": 20, "z": 8}
_INK, _ARROW = (30, 36, 48), (20, 90, 200)


def sign_picture(sign: str, side: int) -> Image.Image:
    """A square RGBA picture of the hand, with an arrow if it moves."""
    pose, _ = movement(sign)
    scale = pixels_per_metre(_CANVAS)
    cut, corner = cut_out(pose, scale)
    points = joint_pixels(pose, _CANVAS)[:, :2]
    corner = corner + wrist_pixel(pose, _CANVAS)

    # The forearm fades with its distance from the hand.
    outside = np.ones(cut.shape[:2], np.uint8)
    cv2.fillConvexPoly(outside, cv2.convexHull((points - corner).astype(np.int32)), (0,))
    metres_away = cv2.distanceTransform(outside, cv2.DIST_L2, 5) / scale
    faded = cut * np.clip((0.055 - metres_away) / 0.022, 0, 1)[..., None]
    canvas = Image.new("RGBA", _CANVAS)
    hand = Image.frombytes("RGBa", (cut.shape[1], cut.shape[0]), faded.astype(np.uint8).tobytes())
    canvas.paste(hand.convert("RGBA"), (int(corner[0]), int(corner[1])))
    if sign in _TRACED_TIPS:
        _draw_arrow(ImageDraw.Draw(canvas), _tip_path(sign), width=int(0.004 * scale))

    left, top, right, bottom = canvas.getbbox() or (0, 0, *_CANVAS)
    half = max(_SIDE_METRES * scale, right - left, bottom - top) / 2
    x, y = (left + right) / 2, (top + bottom) / 2
    return canvas.crop((x - half, y - half, x + half, y + half)).resize((side, side), Image.Resampling.LANCZOS)


def chart() -> Image.Image:
    """Letters and digits on one page, in the proportions of A4."""
    page = Image.new("RGB", (1654, 2339), "white")
    pen = ImageDraw.Draw(page)

    def write(text: str, x: float, y: float, size: int) -> None:
        pen.text((x, y), text, _INK, ImageFont.load_default(size), anchor="mm")

    write("ASL fingerspelling", page.width / 2, 110, 68)
    write("A right hand, as the person facing it sees it. The left hand is its mirror image.", page.width / 2, 180, 30)
    rows = "abcdef", "ghijkl", "mnopqrs", "tuvwxyz", "01234", "56789"
    for row, signs in enumerate(rows):
        for column, sign in enumerate(signs):
            x, y = page.width // 2 + (2 * column + 1 - len(signs)) * (750 // max(len(signs), 6)), 240 + row * 330
            picture = sign_picture(sign, 256)
            page.paste(picture, (x - 128, y), picture)
            write(sign.upper(), x, y + 280, 50)
    write("Handspell. A computer-rendered hand: learn the real thing from Deaf signers.", page.width / 2, 2260, 26)
    return page


def _tip_path(sign: str) -> np.ndarray:
    performance = Performance(sign)
    (letter,) = performance.letters
    times = np.linspace(letter.start, letter.formed, 120)
    return np.array([joint_pixels(performance.pose(time), _CANVAS)[_TRACED_TIPS[sign], :2] for time in times])


def _draw_arrow(pen: ImageDraw.ImageDraw, path: np.ndarray, width: int) -> None:
    shaft = path[np.linalg.norm(path - path[-1], axis=1) > 2 * width]
    pen.line(shaft.ravel().tolist(), _ARROW, width, joint="curve")
    ahead = unit(path[-1] - shaft[-1]) * width
    aside = 1.7 * np.array([-ahead[1], ahead[0]])
    pen.polygon((shaft[-1] + np.array([3.5 * ahead, aside - ahead / 2, -aside - ahead / 2])).ravel().tolist(), _ARROW)
