"""From joint angles to where the joints and the skin are.

A pose is a (6, 5) array of degrees. Rows 0-4 are the thumb and the four fingers:

    bend    at the base, towards the palm's side
    spread  at the base, towards the thumb's side
    roll    about the digit's own length; negative turns its pad towards the little finger
    middle  bend of the middle joint
    end     bend of the last joint

Row 5 is the whole hand, which starts upright with its palm to the camera:

    turn    about its own length; positive turns the palm towards the signer's other side
    tilt    of the fingers towards the camera
    lean    of the fingers towards the signer's other side
    x, y    the wrist's place, in centimetres from its usual one
"""

import cv2
import numpy as np

from .mesh import DIGITS, FOREARM, load_mesh, unit

# MediaPipe marks the tips, the wrist, the thumb's base and the first knuckle a little beyond the rig's joints.
_TIP_OFFSET = 0.007
_PALM_JOINTS, _PALM_OFFSETS = [0, 1, 6], np.array([(0, 0.014, 0.004), (0.006, 0.008, 0.003), (0, 0.006, 0)])
_FROM_ELBOW = np.array([0.12, 1.0, 0.1])


def landmarks(pose: np.ndarray) -> np.ndarray:
    """The (21, 3) joints in MediaPipe's order, in metres from the wrist."""
    turns, places = _joints(pose)
    tips = DIGITS[:, 3]
    places[tips] += _TIP_OFFSET * (turns[tips] @ load_mesh().frames[tips])[..., 1]
    places[_PALM_JOINTS] += _PALM_OFFSETS @ turns[0].T
    return places[[0, *DIGITS.ravel()]]


def skin(pose: np.ndarray) -> np.ndarray:
    """The mesh's vertices, in metres from the wrist."""
    mesh = load_mesh()
    turns, places = _joints(pose)
    shifts = places - np.einsum("jab,jb->ja", turns, np.vstack([mesh.joints, np.zeros(3)]))
    # Not `@`: at this size it wakes BLAS's threads, whose spinning doubles the cost of a frame.
    blended = np.einsum("vj,jab->vab", mesh.weights, np.dstack([turns, shifts]))
    return np.einsum("vab,vb->va", blended[..., :3], mesh.vertices) + blended[..., 3]


def _joints(pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each joint's rotation from rest, and its place."""
    mesh = load_mesh()
    bend, spread, roll, middle, end = np.radians(pose[:5]).T
    turn, tilt, lean = np.radians(pose[5, :3, None])
    hand = (_about(2, -lean) @ _about(0, tilt) @ _about(1, turn))[0]
    turns = np.tile(hand, (FOREARM + 1, 1, 1))
    places = np.vstack([mesh.joints @ hand.T, np.zeros(3)])

    frame = hand
    hinges = _about(0, bend) @ _about(2, -spread) @ _about(1, roll), _about(0, middle), _about(0, end)
    for joint, hinge in zip(DIGITS.T[:3], hinges, strict=True):
        frame = frame @ hinge
        turns[joint] = turns[joint + 1] = frame @ mesh.frames[joint].transpose(0, 2, 1)
        bone = mesh.joints[joint + 1] - mesh.joints[joint]
        places[joint + 1] = places[joint] + np.einsum("dab,db->da", turns[joint], bone)

    # The forearm turns with the hand, but follows it only partly when it tilts or leans.
    arm = unit(0.6 * hand[:, 1] + _FROM_ELBOW)
    axis = unit(np.cross(hand[:, 1], arm)) * np.arccos(np.clip(hand[:, 1] @ arm, -1, 1))
    turns[FOREARM] = cv2.Rodrigues(axis)[0] @ hand
    return turns, places


def _about(axis: int, radians: np.ndarray) -> np.ndarray:
    """A rotation matrix for each angle."""
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((len(radians), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, a, a] = matrices[:, b, b] = np.cos(radians)
    matrices[:, b, a] = np.sin(radians)
    matrices[:, a, b] = -matrices[:, b, a]
    return matrices
