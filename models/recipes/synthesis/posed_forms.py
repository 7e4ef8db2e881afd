"""Poses the rendered hand from fluent signers' joints, which come with no pictures, and photographs it."""

from pathlib import Path

import cv2
import numpy as np
from rendered_hand import POSES, joint_pixels
from scipy.optimize import approx_fprime, least_squares
from scipy.spatial.transform import Rotation

from handspell.evaluation.landmark_files import fluent_letters
from handspell.labels import MOVING_LETTERS
from handspell.spelling.features import normalised, pose_of
from handspell.training.poses import as_right_hands
from handspell.vision.hand import FINGERS

from models.recipes.synthesis.rendered_forms import photo

PHOTOS_A_FRAME = 2
_TURN = np.s_[5, :3]
# The angles that are fitted, and how many degrees each may stray from the letter's usual form at little cost.
_FREEDOM = np.array([[25, 20, 15, 25, 25], *[[35, 6, 0, 35, 20]] * 4, [200, 200, 200, 0, 0]])
_FREE = _FREEDOM > 0
_LOWEST = np.array([[-20, -20, -135, -25, -30], *[[-20, -35, -1, -5, -5]] * 4, [-999] * 5])[_FREE]
_HIGHEST = np.array([[85, 75, -40, 80, 90], *[[100, 35, 1, 118, 85]] * 4, [999] * 5])[_FREE]
_TRUST = np.array([1, 1, 0.5])  # Depth is the least sure.
_STIFFNESS = 0.1
_PALM = [0, 5, 9, 13, 17]


def _outline(pose: np.ndarray) -> np.ndarray:
    """The bones' directions, which hands of other proportions share, and the fingertips' places from the thumb's."""
    bones = np.diff(pose[np.array(FINGERS)], axis=1).reshape(-1, 3)
    directions = bones / (np.linalg.norm(bones, axis=1, keepdims=True) + 0.05)
    return (np.vstack([directions, 1.5 * (pose[[6, 8, 10, 12, 16]] - pose[4])]) * _TRUST).ravel()


def fitted_pose(wanted: np.ndarray, label: str) -> np.ndarray:
    """The joint angles that come nearest to a normalised right hand."""
    usual = POSES[label].copy()
    usual[_TURN] = 0
    turn = Rotation.align_vectors(wanted[_PALM], normalised(joint_pixels(usual))[_PALM])[0]
    usual[_TURN] = turn.as_euler("yxz", degrees=True) * (-1, 1, 1)
    target = _outline(wanted)

    def with_angles(angles: np.ndarray) -> np.ndarray:
        pose = usual.copy()
        pose[_FREE] = angles
        return pose

    def misfit(angles: np.ndarray) -> np.ndarray:
        strain = _STIFFNESS * (angles - usual[_FREE]) / _FREEDOM[_FREE]
        return np.concatenate([_outline(normalised(joint_pixels(with_angles(angles)))) - target, strain])

    def slopes(angles: np.ndarray) -> np.ndarray:
        return approx_fprime(angles, misfit, 0.5)  # The joints are float32, too coarse for the usual step.

    start = usual[_FREE].clip(_LOWEST + 1, _HIGHEST - 1)
    return with_angles(least_squares(misfit, start, slopes, (_LOWEST, _HIGHEST), x_scale=30, max_nfev=4).x)


def render_fluent_letters(data: Path, folder: Path) -> None:
    """Writes folder/SIGNER/LABEL/N.png, where they are not there yet."""
    for number, (points, label, signer) in enumerate(fluent_letters(data)):
        paths = [folder / signer / label / f"{number}-{take}.png" for take in range(PHOTOS_A_FRAME)]
        if label in MOVING_LETTERS or paths[-1].exists():
            continue
        pose, random = fitted_pose(as_right_hands(pose_of(points[None]))[0], label), np.random.default_rng(number)
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        for path in paths:
            cv2.imwrite(str(path), photo(pose, random)[..., ::-1])
            pose[_TURN] += random.normal(0, 10, 3)
