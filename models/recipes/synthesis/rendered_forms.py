"""Renders the forms and viewing angles of fluent signers, which the learners in the real photos rarely make."""

from pathlib import Path

import cv2
import numpy as np
from rendered_hand import POSES, joint_pixels, rig
from rendered_hand.render import cut_out

from handspell.spelling.features import APPEARANCE_SIZE, pose_of
from handspell.training.examples import Examples

SHAPES = "abcdefghiklmnopqrstuvwxy134578"
SIGNERS = 6
PHOTOS_A_LABEL = 20
_SECOND_FORMS = {
    "e": 24,
    "g": 30,
    "h": 8,
    "k": 14,
    "m": 14,
    "n": 18,
    "o": 30,
    "p": 20,
    "x": 14,
    "other": 36,
}  # more photos
_THUMB, _INDEX, _MIDDLE, _RING, _LITTLE, _WRIST = range(6)
_BENDS = [0, 3, 4]
_SIDE = 256
_PIXELS_A_METRE = 800


def _fluent_form(label: str, random: np.random.Generator) -> np.ndarray:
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
    return pose


def _second_form(label: str, random: np.random.Generator) -> np.ndarray:
    """Another way in which the letter is taught, or another side that it is shown from."""
    if label == "other":
        pose = POSES[random.choice(["mug", "pen", "chin"])].copy()
        pose[_WRIST, :3] += random.normal(0, (18, 12, 8))
        return pose
    pose = POSES[label].copy()
    if label == "o":  # From the front it is an E, but for the thumb, which meets the index finger.
        pose[_INDEX:_WRIST] += random.uniform(0.2, 0.8) * (POSES["e"] - pose)[_INDEX:_WRIST]
        pose[_WRIST, :3] = random.uniform(-20, 20), random.uniform(-10, 22), random.normal(0, 10)
        tries = np.array([np.vstack([pose[_THUMB] + random.normal(0, 12, 5), pose[1:]]) for _ in range(40)])
        pose = min(tries, key=lambda one: float(np.linalg.norm(np.subtract(*rig.landmarks(one)[[4, 8]]))))
    elif label in "gh" and random.random() < 0.5:  # palm down
        pose[_WRIST, :3] = random.uniform(70, 110), random.uniform(0, 20), random.uniform(65, 88)
        pose[_INDEX, 0] = pose[_MIDDLE, 0] if label == "h" else random.uniform(0, 20)
    elif label == "g":  # a pinch, seen from the side
        pose[_WRIST, :3] = random.uniform(65, 115), 0, random.uniform(0, 35)
        pose[_INDEX, _BENDS] = 80 - pose[_WRIST, 2], random.uniform(5, 25), 5
        pose[_THUMB] = random.uniform(40, 68), 22, -100, 12, 5
    elif label in "kp":  # from the side: upright for K, level for P
        lean = random.uniform(-5, 25) if label == "k" else random.uniform(65, 115)
        pose[_WRIST, :3] = random.uniform(45, 115), random.uniform(0, 20), lean
        pose[_MIDDLE, _BENDS] = random.uniform(55, 90), random.uniform(3, 35), 3
    elif label in "mn":  # straight fingers, hanging from a dropped wrist
        for finger in [_INDEX, _MIDDLE, _RING][: 2 + (label == "m")]:
            pose[finger, _BENDS] = 85, 20, 5
        pose[_WRIST, :3] = random.uniform(-10, 35), random.uniform(25, 115), random.normal(0, 10)
    elif label == "x":  # a slight hook, from the front
        pose[_INDEX, _BENDS] = random.uniform(-10, 20), random.uniform(45, 85), random.uniform(45, 70)
        pose[_WRIST, 0] = random.uniform(-10, 80)
    elif label == "e" and random.random() < 0.5:  # closed, the nails on the thumb
        pose[_INDEX:_WRIST, 0] += random.uniform(5, 25)
    elif label == "e":  # open, the nails well clear of it
        pose[_INDEX:_WRIST, 0] -= random.uniform(15, 35)
        pose[_THUMB, :2] += random.uniform(0, 25, 2)
    return pose


def _varied(pose: np.ndarray, random: np.random.Generator) -> np.ndarray:
    neighbour = POSES[random.choice(list("abcdefiklmnorstuvwxy"))]
    pose[:_WRIST] += random.uniform(0, 0.12) * (neighbour[:_WRIST] - pose[:_WRIST])
    pose[:_WRIST, _BENDS] += random.normal(0, 4, (5, 3))
    pose[_WRIST, :3] += random.normal(0, 7, 3)
    return pose


def photo(pose: np.ndarray, random: np.random.Generator) -> np.ndarray:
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
        for number, label in enumerate([*SHAPES, "other"]):
            place = folder / f"rendered{signer}" / label
            place.mkdir(parents=True, exist_ok=True)
            fluent = PHOTOS_A_LABEL // 2 if label.isdigit() else PHOTOS_A_LABEL * (1 + (label in ("n", "o", "other")))
            for take in range(fluent + _SECOND_FORMS.get(label, 0)):
                if not (path := place / f"{take}.png").exists():
                    random = np.random.default_rng([signer, number, take])
                    pose = (_fluent_form if take < fluent else _second_form)(label, random)
                    cv2.imwrite(str(path), photo(_varied(pose, random), random)[..., ::-1])


def exact_forms() -> Examples:
    """The rig's own joints, as a tracker with no errors would give them."""
    random, labels = np.random.default_rng(0), np.repeat(list(SHAPES), PHOTOS_A_LABEL)
    points = np.array([joint_pixels(_varied(POSES[label].copy(), random)) for label in labels])
    unseen = np.full((len(labels), APPEARANCE_SIZE), np.nan, np.float16)
    return Examples(pose_of(points), unseen, labels, np.full(len(labels), "rendered-rig"))
