"""The rigged hand at rest: read from its glTF file and given a forearm.

Lengths are in metres, from the wrist. The fingers point along +y, the thumb lies towards +x and the palm faces +z.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

# The file's joints, from the knuckle (for the thumb, its base) to the tip; then one of ours.
DIGITS = np.array([[1, 2, 3, 4], [6, 7, 8, 9], [11, 12, 13, 14], [16, 17, 18, 19], [21, 22, 23, 24]])
FOREARM = 25

_FROM_GLTF = np.array([[0, 0, -1], [0, -1, 0], [-1, 0, 0]])
_THUMB_BASE = (0.022, 0.026, 0.015)  # The file's pivot is too far out for the thumb to reach the little finger.
_FOREARM_RINGS = ((-0.035, 1.0), (-0.06, 1.06), (-0.1, 1.25), (-0.17, 1.55), (-0.25, 1.68), (-0.36, 1.7))  # y, girth


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray  # (n, 3)
    uv: np.ndarray  # (n, 2) place in the skin texture
    weights: np.ndarray  # (n, 26) pull of each joint
    triangles: np.ndarray  # (m, 3)
    welded: np.ndarray  # (n,) one number for all vertices at one place, so that seams shade smoothly
    joints: np.ndarray  # (25, 3)
    frames: np.ndarray  # (25, 3, 3) each joint's axes as columns: across, along the bone, out of the pad

    def normals(self, vertices: np.ndarray) -> np.ndarray:
        """Which way the skin faces at each vertex, once they have moved to `vertices`."""
        a, b, c = vertices[self.triangles.T]
        faces = np.cross(b - a, c - a)
        corners = self.welded[self.triangles].ravel()
        return unit(np.column_stack([np.bincount(corners, axis.repeat(3)) for axis in faces.T]))[self.welded]


@cache
def load_mesh() -> Mesh:
    arrays = _read_glb(Path(__file__).parent / "model" / "right.glb")
    positions, _, uv, joint_indexes, joint_weights, indexes, inverse_binds = arrays
    binds = np.linalg.inv(inverse_binds.reshape(-1, 4, 4)).transpose(0, 2, 1)
    wrist = binds[0, :3, 3]
    vertices = (positions - wrist) @ _FROM_GLTF.T
    joints = (binds[:, :3, 3] - wrist) @ _FROM_GLTF.T
    joints[1] = _THUMB_BASE
    weights = np.zeros((len(vertices), FOREARM + 1))
    np.add.at(weights, (np.arange(len(vertices))[:, None], joint_indexes), joint_weights)

    # The lid on the wrist is an island of its own in the texture. The forearm takes its place.
    lid = (uv[:, 0] < 0.35) & (uv[:, 1] < 0.25)
    triangles = indexes.reshape(-1, 3).astype(np.intp)
    rim = np.flatnonzero(lid)
    rim = rim[np.argsort(np.arctan2(vertices[rim, 2], vertices[rim, 0]))]
    arm, arm_triangles = _forearm(vertices, rim)
    copied = np.concatenate([np.arange(len(vertices)), np.resize(rim, len(arm))])
    vertices = np.vstack([vertices, arm])
    on_arm = np.clip((0.02 - vertices[:, 1:2]) / 0.05, 0, 1)
    return Mesh(
        vertices=vertices,
        uv=uv[copied],
        weights=weights[copied] * (1 - on_arm) + on_arm * np.eye(FOREARM + 1)[FOREARM],
        triangles=np.vstack([triangles[~lid[triangles[:, 0]]], arm_triangles]),
        welded=np.unique(vertices.round(5) + 0.0, axis=0, return_inverse=True)[1].ravel(),
        joints=joints,
        frames=_bone_frames(joints, pads=-binds[:, :3, 1] @ _FROM_GLTF.T),
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def _read_glb(path: Path) -> list[np.ndarray]:
    """The file's accessors, in order."""
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    header = json.loads(data[20:end])
    arrays = []
    for accessor in header["accessors"]:
        dtype = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        start = end + 8 + header["bufferViews"][accessor["bufferView"]]["byteOffset"]
        arrays.append(np.frombuffer(data, dtype, accessor["count"] * width, start).reshape(-1, width))
    return arrays


def _forearm(vertices: np.ndarray, rim: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and triangles of a tube that carries on from the wrist's rim."""
    angle = np.arctan2(vertices[rim, 2] / 0.019, vertices[rim, 0] / 0.027)
    rings = [
        np.column_stack([0.026 * girth * np.cos(angle), np.full(len(rim), y), 0.02 * girth * np.sin(angle)])
        for y, girth in _FOREARM_RINGS
    ]
    grid = np.vstack([rim, len(vertices) + np.arange(len(rings) * len(rim)).reshape(len(rings), -1)])
    beside = np.roll(grid, -1, axis=1)
    corners = [(grid[:-1], beside[:-1], grid[1:]), (beside[:-1], beside[1:], grid[1:])]
    return np.vstack(rings), np.vstack([np.stack(corner, axis=-1).reshape(-1, 3) for corner in corners])


def _bone_frames(joints: np.ndarray, pads: np.ndarray) -> np.ndarray:
    frames = np.tile(np.eye(3), (len(joints), 1, 1))
    bones = DIGITS[:, :3]
    along = unit(joints[bones + 1] - joints[bones])
    across = unit(np.cross(along, pads[bones]))
    frames[bones] = np.stack([across, along, np.cross(across, along)], axis=-1)
    frames[DIGITS[:, 3]] = frames[DIGITS[:, 2]]
    return frames
