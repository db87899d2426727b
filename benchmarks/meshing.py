"""Meshes from depth images with poses."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from skimage.measure import marching_cubes

from semantic_pose.rgbd.frame import Frame, inverse, transform

VOXEL = 0.03
RANGE = 6.0


def joined_mesh(frames: Sequence[Frame], poses: np.ndarray, step: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """A large mesh, for timing: two triangles for each square of neighbouring pixels on one surface within 4 m."""
    vertices, faces = [], []
    for frame, pose in zip(frames, poses, strict=True):
        depth = frame.depth[::step, ::step]
        pixels = np.arange(depth.size).reshape(depth.shape)
        squares = np.stack([pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]], -1).reshape(-1, 4)
        near, far = depth.ravel()[squares].min(axis=1), depth.ravel()[squares].max(axis=1)
        used, squares = np.unique(squares[(near > 0) & (far < 4) & (far < 1.05 * near)], return_inverse=True)
        faces.append(squares.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + sum(map(len, vertices)))
        vertices.append(transform(pose, frame.intrinsics.strided(step).unproject(depth).reshape(-1, 3)[used]))
    return np.concatenate(vertices), np.concatenate(faces)


def fused_mesh(frames: Sequence[Frame], poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces, as scanning apps make them: from averaged signed distances (Curless and Levoy 1996)."""
    clouds = [
        transform(pose, frame.intrinsics.unproject(frame.depth)[(frame.depth > 0) & (frame.depth < RANGE)][::50])
        for frame, pose in zip(frames, poses, strict=True)
    ]
    points = np.concatenate(clouds)
    low = points.min(0) - 0.2
    sums, weights = np.zeros((2, *np.ceil((points.max(0) + 0.2 - low) / VOXEL).astype(int)), np.float32)
    world_from_volume = np.diag([VOXEL, VOXEL, VOXEL, 1])
    world_from_volume[:3, 3] = low
    for frame, pose in zip(frames, poses, strict=True):
        _add(sums, weights, frame.depth, frame.intrinsics.matrix @ (inverse(pose) @ world_from_volume)[:3])
    vertices, faces, *_ = marching_cubes(np.where(weights > 0, sums / (weights + 1e-9), 1), 0)
    # The edge of what was seen is no surface.
    seen = [weights[tuple(rounded(vertices).astype(int).T)] > 0 for rounded in (np.floor, np.ceil)]
    used, faces = np.unique(faces[(seen[0] & seen[1])[faces].all(1)], return_inverse=True)
    return transform(world_from_volume, vertices[used]), faces.reshape(-1, 3)


@njit(fastmath=True)
def _add(sums: np.ndarray, weights: np.ndarray, depth: np.ndarray, move: np.ndarray) -> None:
    """Each voxel's distance in front of the surface, cut off at a reach that grows with the noise."""
    for x, y, z in np.ndindex(sums.shape):
        distance = move[2, 0] * x + move[2, 1] * y + move[2, 2] * z + move[2, 3]
        if not 0.3 < distance < RANGE:
            continue
        u = (move[0, 0] * x + move[0, 1] * y + move[0, 2] * z + move[0, 3]) / distance + 0.5
        v = (move[1, 0] * x + move[1, 1] * y + move[1, 2] * z + move[1, 3]) / distance + 0.5
        if 0 <= u < depth.shape[1] and 0 <= v < depth.shape[0] and depth[int(v), int(u)] > 0:
            ahead = (depth[int(v), int(u)] - distance) / (1.5 * VOXEL + 0.003 * distance**2)
            if ahead > -1:
                sums[x, y, z] += min(ahead, 1) / distance**2
                weights[x, y, z] += 1 / distance**2
