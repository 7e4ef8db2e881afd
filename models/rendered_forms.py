"""Renders the forms and viewing angles of fluent signers, which the learners in the real photos rarely make."""

from pathlib import Path

import cv2
import numpy as np
from rendered_hand import POSES, rig
from rendered_hand.render import cut_out

SIGNERS = 6
PHOTOS_A_LABEL = 20
_THUMB, _INDEX, _MIDDLE, _RING, _LITTLE, _WRIST = range(6)
_BENDS = [0, 3, 4]
_SIDE = 256
_PIXELS_A_METRE = 800


def _form(label: str, random: np.random.Generator) -> np.ndarray:
    pose = POSES["relaxed" if label == "other" else label].copy()

    def towards(digits: list[int], bends: tuple[float, float, float], share: float) -> None:
        joints = np.ix_(digits, _BENDS)
        pose[joints] += share * (np.array(bends) - pose[joints])

    share = random.uniform()
    if label not in "ghpq":  # Fluent signers face the listener, wrist cocked, even for C and O.
        pose[_WRIST, :3] = random.uniform(-15, 35), random.uniform(-8, 32), random.normal(0, 12)
    if label == "o":
        flat = random.random() < 0.5  # or else tight
        towards([_INDEX, _MIDDLE, _RING, _LITTLE], (58, 42, 18) if flat else (40, 88, 48), share)
        towards([_RING, _LITTLE], (75, 90, 45), random.choice([0, 0, random.uniform()]))  # two fingers
        pose[_THUMB, _BENDS] += share * np.array([6, -14, -22] if flat else [-8, 4, 10])
    elif label == "e":
        towards([_RING, _LITTLE], (70, 105, 50), random.choice([0, 0, share]))
    elif label == "k":
        towards([_MIDDLE], (85, 8, 3), share)
        towards([_RING, _LITTLE], (78, 55, 20), random.uniform())
    elif label in "mn":
        towards([_INDEX, _MIDDLE, _RING][: 2 + (label == "m")], (62, 55, 12), share)
    elif label == "i":
        pose[_THUMB] += share * (POSES["a"][_THUMB] - pose[_THUMB])
    elif label == "a":
        pose[_THUMB] += 0.6 * share * (POSES["y"][_THUMB] - pose[_THUMB])
    elif label in "gh":  # The forearm stays up, and the fingers point across.
        pose[_WRIST, :3] += share * (np.array([100, 10, 25]) - pose[_WRIST, :3])
        towards([_INDEX, _MIDDLE][: 1 + (label == "h")], (65, 5, 3), share)
    elif label in "pq":  # The wrist drops forward, not sideways.
        pose[_WRIST, :3] += share * (np.array([35, 80 if label == "p" else 105, 15]) - pose[_WRIST, :3])
    elif label == "other":
        towards([_INDEX, _MIDDLE, _RING, _LITTLE], (40, 45, 20), share)
        pose[_WRIST, :3] = random.uniform(60, 260), random.uniform(-20, 50), random.uniform(70, 290)
        if random.random() < 0.35:  # A fist under the chin, its back to the camera.
            pose = POSES[random.choice(list("ase"))].copy()
            pose[_WRIST, :3] = random.uniform(140, 200), random.uniform(-35, 10), random.uniform(-10, 40)

    neighbour = POSES[random.choice(list("abcdefiklmnorstuvwxy"))]
    pose[:_WRIST] += random.uniform(0, 0.12) * (neighbour[:_WRIST] - pose[:_WRIST])
    pose[:_WRIST, _BENDS] += random.normal(0, 4, (5, 3))
    pose[_WRIST, :3] += random.normal(0, 7, 3)
    return pose


def _photo(pose: np.ndarray, random: np.random.Generator) -> np.ndarray:
    cut, corner = cut_out(pose, _PIXELS_A_METRE)
    knuckle = rig.landmarks(pose)[9, :2] * (_PIXELS_A_METRE, -_PIXELS_A_METRE)
    centred = _SIDE / 2 + corner - knuckle
    cut = cv2.warpAffine(cut, np.c_[np.eye(2), centred], (_SIDE, _SIDE)).astype(np.float32)
    patches = random.uniform(0, 230) + random.normal(0, 35, (4, 4, 1)) + random.normal(0, 14, (4, 4, 3))
    wall = cv2.resize(patches, (_SIDE, _SIDE), interpolation=random.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    skin = cut[..., :3] + random.uniform(0, 0.5) * (cut[..., :3].mean(-1, keepdims=True) - cut[..., :3])
    return (skin * random.uniform(0.45, 1.15) + wall * (1 - cut[..., 3:] / 255)).clip(0, 255).astype(np.uint8)


def render_forms(folder: Path) -> None:
    """Writes folder/SIGNER/LABEL/N.png, where they are not there yet."""
    for signer in range(SIGNERS):
        for number, label in enumerate([*"abcdefghiklmnopqrstuvwxy134578", "other"]):
            place = folder / f"rendered{signer}" / label
            place.mkdir(parents=True, exist_ok=True)
            for photo in range(
                PHOTOS_A_LABEL // 2 if label.isdigit() else PHOTOS_A_LABEL * (1 + (label in ("n", "o", "other")))
            ):
                if not (path := place / f"{photo}.png").exists():
                    random = np.random.default_rng([signer, number, photo])
                    cv2.imwrite(str(path), _photo(_form(label, random), random)[..., ::-1])
