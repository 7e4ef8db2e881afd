"""Bends and turns batches of normalised poses, (N, 21, 3), into those that other signers and cameras would give."""

import numpy as np

from handspell.spelling.features import lengths, normalised
from handspell.vision.hand import FINGERS

THUMB, INDEX, MIDDLE, RING, LITTLE = range(5)
_X, _Y, _Z = np.eye(3, dtype=np.float32)


def _unit(vectors: np.ndarray) -> np.ndarray:
    result: np.ndarray = vectors / (lengths(vectors)[..., None] + 1e-6)
    return result


def turned(points: np.ndarray, axis: np.ndarray, radians: np.ndarray) -> np.ndarray:
    """Each set of points about its own unit axis through the origin."""
    cross = np.cross(np.eye(3, dtype=np.float32), axis[..., None, :])
    angle = radians.astype(np.float32)[:, None, None]
    rotation = np.eye(3, dtype=np.float32) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)
    result: np.ndarray = points @ rotation.swapaxes(-1, -2)
    return result


def viewed(poses: np.ndarray, yaw: np.ndarray, pitch: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """A positive pitch leans the fingers towards the camera."""
    return turned(turned(turned(poses, _Y, yaw), _X, pitch), _Z, roll)


def handedness(poses: np.ndarray) -> np.ndarray:
    """Positive for a right hand in an unmirrored picture: its fingers and thumb lie on that side of the palm."""
    normal = np.cross(poses[:, 5] - poses[:, 0], poses[:, 17] - poses[:, 0])
    side: np.ndarray = np.einsum("ni,ni->n", normal, poses[:, [3, 4, 7, 8, 11, 12, 15, 16, 19, 20]].mean(1))
    return side


def palm_axes(poses: np.ndarray) -> np.ndarray:
    """Rows: across a right palm towards the thumb, down it, and through it. The identity if it faces the camera."""
    down = _unit(poses[:, 0] - poses[:, [5, 9, 13, 17]].mean(1))
    through = _unit(np.cross(poses[:, 5] - poses[:, 17], down))
    return np.stack([np.cross(down, through), down, through], 1)


def as_right_hands(poses: np.ndarray) -> np.ndarray:
    return mirrored(poses, handedness(poses) < 0)


def facing_the_camera(poses: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Learners show C and O from the side, as charts do. Fluent signers don't turn the hand."""
    poses = as_right_hands(poses)
    yaw, pitch, roll = random.normal((-0.15, 0.25, 0), 0.15, (len(poses), 3)).T
    poses = poses @ palm_axes(poses).swapaxes(1, 2)
    # The landmark network shortens fingers that point at the camera.
    poses[..., 2] *= random.uniform(0.5, 1, (len(poses), 1)).astype(np.float32)
    return viewed(poses, yaw, pitch, roll)


def mirrored(poses: np.ndarray, which: np.ndarray) -> np.ndarray:
    result = poses.copy()
    result[which, :, 0] *= -1
    return result


def bend(poses: np.ndarray, finger: int, joint: int, radians: np.ndarray) -> None:
    """Curls a finger further, in place, at its knuckle (joint 1) or beyond."""
    axis = _unit(poses[:, 5] - poses[:, 17]) * np.sign(handedness(poses))[:, None]
    pivot, beyond = FINGERS[finger][joint], list(FINGERS[finger][joint + 1 :])
    poses[:, beyond] = poses[:, [pivot]] + turned(poses[:, beyond] - poses[:, [pivot]], axis, radians)


def _touch_with_thumb(poses: np.ndarray, target: np.ndarray) -> None:
    poses[:, 2:5] += (target - poses[:, 4])[:, None] * np.array([[0.2], [0.6], [1]], np.float32)


def fluent(poses: np.ndarray, label: str, random: np.random.Generator) -> np.ndarray:
    """The forms of fluent signers, which the learners in the training data rarely make."""
    poses = poses.copy()
    amount = random.uniform(0.3, 1, len(poses))
    if label == "o":  # flat, or tight
        flat = random.choice([-0.8, 1], len(poses)) * amount
        for finger in (INDEX, MIDDLE, RING, LITTLE):
            bend(poses, finger, 1, 0.5 * flat.clip(0))
            bend(poses, finger, 2, -0.5 * flat)
            bend(poses, finger, 3, -0.3 * flat)
        _touch_with_thumb(poses, poses[:, [8, 12]].mean(1) + np.array([0, 0.08, 0], np.float32))
    elif label == "e":  # closed, the nails on the thumb
        for finger in (INDEX, MIDDLE, RING, LITTLE):
            bend(poses, finger, 1, 0.4 * amount)
        _touch_with_thumb(poses, poses[:, 4] + 0.6 * amount[:, None] * (poses[:, [12, 16]].mean(1) - poses[:, 4]))
    elif label == "i":  # the thumb strays outward
        outward = _unit(poses[:, 5] - poses[:, 17])
        _touch_with_thumb(poses, poses[:, 5] + outward * (0.6 * amount[:, None] ** 2))
    elif label == "k":  # the middle finger points forward
        upright = np.einsum("ni,ni->n", _unit(poses[:, 12] - poses[:, 9]), _unit(poses[:, 8] - poses[:, 5]))
        bend(poses, MIDDLE, 1, (1.4 * amount - np.arccos(upright.clip(-1, 1))).clip(0))
        _touch_with_thumb(poses, poses[:, 10] * 0.7 + poses[:, 6] * 0.3)
    elif label in ("m", "n"):  # draped over the thumb, not clenched
        for finger in (INDEX, MIDDLE, RING)[: 2 + (label == "m")]:
            bend(poses, finger, 2, -0.7 * amount)
            bend(poses, finger, 3, -0.3 * amount)
    elif label in ("g", "h"):  # pointing partly at the camera
        poses = turned(poses, _Y, 0.9 * amount * np.sign(poses[:, 8, 0] - poses[:, 0, 0]))
    return poses


def pointing(poses: np.ndarray, random: np.random.Generator, dip: float) -> np.ndarray:
    """Turned in the picture until the index finger points `dip` radians below the level, with the thumb under it."""
    along, under = poses[:, 8] - poses[:, 5], poses[:, [4, 12]].mean(1) - poses[:, 5]
    dips = random.normal(dip, 0.2, len(poses))
    wanted = np.where(np.cross(along, under)[:, 2] > 0, dips, np.pi - dips)
    return turned(poses, _Z, wanted - np.arctan2(along[:, 1], along[:, 0]))


def raised_into_g(qs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Level, and the thumb brought near the index finger. With the two wide apart it is still a learner's Q."""
    poses = pointing(qs, random, -0.05)
    _touch_with_thumb(poses, poses[:, 4] + random.uniform(0.2, 0.6, (len(poses), 1)) * (poses[:, 7] - poses[:, 4]))
    return poses


def pinched_into_g(ls: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """An L whose index finger has swung down beside its thumb."""
    poses = ls.copy()
    swing = np.sign(poses[:, 4, 0] - poses[:, 9, 0]) * random.uniform(0.9, 1.4, len(poses))
    poses[:, 6:9] = poses[:, [5]] + turned(poses[:, 6:9] - poses[:, [5]], _Z, swing)
    return poses


def rounded(es: np.ndarray, random: np.random.Generator, opening: tuple[float, float]) -> np.ndarray:
    """An E, a little looser, its thumb moved out from the palm to under the index finger: a C or an O from the front.

    `opening` is the range of the gap between the two, in palms.
    """
    poses = es.copy()
    gap = random.uniform(*opening, (len(poses), 1)).astype(np.float32)
    amount = random.uniform(0, 1, len(poses)) + 0.5 * gap[:, 0]
    for finger in (INDEX, MIDDLE, RING, LITTLE):
        bend(poses, finger, 1, 0.3 * amount)
        bend(poses, finger, 2, -0.5 * amount)
        bend(poses, finger, 3, -0.3 * amount)
    outward, down = _unit(poses[:, 5] - poses[:, 17]), _unit(poses[:, 0] - poses[:, 9])
    _touch_with_thumb(poses, poses[:, 8] + (0.1 + 0.35 * gap) * outward + gap * down)
    return poses


def coarticulated(poses: np.ndarray, neighbours: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """At speed a letter keeps some of its neighbour, most of all in the thumb and the little finger."""
    poses, neighbours = as_right_hands(poses), as_right_hands(neighbours)
    neighbours = neighbours @ palm_axes(neighbours).swapaxes(1, 2) @ palm_axes(poses)
    shares = random.uniform(0, 0.22, (len(poses), 1)) + np.zeros(len(FINGERS))
    shares[:, [THUMB, LITTLE]] += random.uniform(0, 0.75, (len(poses), 2)) * (random.random((len(poses), 2)) < 0.2)
    for finger, (_, base, *rest) in enumerate(FINGERS):
        wanted = neighbours[:, rest] - neighbours[:, [base]] + poses[:, [base]]
        poses[:, rest] += shares[:, finger, None, None] * (wanted - poses[:, rest])
    return poses


def varied(poses: np.ndarray, random: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Other proportions, slightly other joint angles, and another point of view."""
    count = len(poses)
    poses = poses.copy()

    def noise(spread: float, *shape: int) -> np.ndarray:
        return random.standard_normal((count, *shape), np.float32) * spread * strength

    reach = 1 + noise(0.06, 1, 1)
    for finger, joints in enumerate(FINGERS):
        base, rest = poses[:, [joints[1]]], list(joints[2:])
        poses[:, rest] = base + (poses[:, rest] - base) * (reach + noise(0.03, 1, 1))
        if finger != THUMB:
            bend(poses, finger, 1, noise(0.09))
            bend(poses, finger, 2, noise(0.09))
    poses[:, 0] *= 1 + noise(0.1, 1)
    poses = viewed(poses, noise(0.3), noise(0.22) + 0.06 * strength, noise(0.17))
    return normalised(poses * (1 + noise(1, 1, 3) * np.array([0.06, 0.06, 0.18], np.float32)) + noise(0.012, 21, 3))
