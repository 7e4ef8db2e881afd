"""Draws what was seen onto a picture: the hand's skeleton, its letter, and a caption."""

import cv2
import numpy as np

from handspell.vision.hand import BONES, Hand

_FONT = cv2.FONT_HERSHEY_DUPLEX
_WHITE, _BLACK, _GREEN, _YELLOW = (255, 255, 255), (0, 0, 0), (0, 230, 120), (255, 215, 0)


def annotated(rgb: np.ndarray, hand: Hand | None, letter: str, caption: str) -> np.ndarray:
    picture = rgb.copy()
    scale = max(min(picture.shape[:2]) / 450, 0.4)
    if hand is not None:
        joints = hand.points[:, :2].round().astype(np.int32)
        _draw_skeleton(picture, joints, max(round(2 * scale), 1))
        if letter:
            above = float(joints[:, 0].mean()), float(joints[:, 1].min() - 12)
            _draw_label(picture, letter.upper(), above, 1.3 * scale, _YELLOW)
    if caption:
        height, width = picture.shape[:2]
        while len(caption) > 1 and cv2.getTextSize(caption, _FONT, scale, 2)[0][0] > 0.9 * width:
            caption = caption[1:]  # The newest letters matter most.
        _draw_label(picture, caption, (width / 2, height * 0.96), scale, _WHITE)
    return picture


def _draw_skeleton(picture: np.ndarray, joints: np.ndarray, thickness: int) -> None:
    bones = list(joints[np.array(BONES)])
    cv2.polylines(picture, bones, False, _BLACK, thickness + 2, cv2.LINE_AA)
    cv2.polylines(picture, bones, False, _GREEN, thickness, cv2.LINE_AA)
    for joint in joints.tolist():
        cv2.circle(picture, joint, thickness + 1, _WHITE, cv2.FILLED, cv2.LINE_AA)


def _draw_label(
    picture: np.ndarray, text: str, foot: tuple[float, float], scale: float, colour: tuple[int, int, int]
) -> None:
    """Text on a black box, which stands on `foot` unless it must move to stay in the picture."""
    thickness = max(round(1.5 * scale), 1)
    (text_width, text_height), margin = cv2.getTextSize(text, _FONT, scale, thickness)
    width, height = text_width + 2 * margin, text_height + 2 * margin
    left = round(max(min(foot[0] - width / 2, picture.shape[1] - width), 0))
    top = round(max(min(foot[1], picture.shape[0]) - height, 0))
    cv2.rectangle(picture, (left, top, width, height), _BLACK, cv2.FILLED)
    cv2.putText(picture, text, (left + margin, top + height - margin), _FONT, scale, colour, thickness, cv2.LINE_AA)
