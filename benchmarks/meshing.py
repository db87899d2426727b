"""Meshes from depth images with poses."""

from collections.abc import Sequence

import numpy as np
from skimage.measure import marching_cubes

from semantic_pose.rgbd.frame import Frame, transform
from semantic_pose.sim.reconstruction import reconstruct


def joined_mesh(frames: Sequence[Frame], poses: np.ndarray, step: int = 4) -> tuple[np.ndarray, np.ndarray]:
    """A large mesh, for timing: two triangles for each square of neighbouring pixels on one surface within 4 m."""
    vertices, faces = [], []
    for frame, pose in zip(frames, poses, strict=True):
        depth, camera = frame.strided(step)
        pixels = np.arange(depth.size).reshape(depth.shape)
        squares = np.stack([pixels[:-1, :-1], pixels[:-1, 1:], pixels[1:, 1:], pixels[1:, :-1]], -1).reshape(-1, 4)
        near, far = depth.ravel()[squares].min(axis=1), depth.ravel()[squares].max(axis=1)
        used, squares = np.unique(squares[(near > 0) & (far < 4) & (far < 1.05 * near)], return_inverse=True)
        faces.append(squares.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) + sum(map(len, vertices)))
        vertices.append(transform(pose, camera.unproject(depth).reshape(-1, 3)[used]))
    return np.concatenate(vertices), np.concatenate(faces)


def fused_mesh(frames: Sequence[Frame], poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces, as scanning apps make them."""
    volume = reconstruct(frames, poses)
    vertices, faces, *_ = marching_cubes(volume.distances, 0)
    # The edge of what was seen is no surface.
    seen = [volume.seen[tuple(rounded(vertices).astype(int).T)] for rounded in (np.floor, np.ceil)]
    used, faces = np.unique(faces[(seen[0] & seen[1])[faces].all(1)], return_inverse=True)
    return transform(volume.world_from_volume, vertices[used]), faces.reshape(-1, 3)
