"""A surface from depth images with poses, as scanning apps make it.

The views' signed distances are averaged in voxels (Curless and Levoy 1996).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from ..rgbd.frame import Frame, inverse, transform

VOXEL = 0.03
RANGE = 6.0


@dataclass(frozen=True)
class Volume:
    """distances: from 1 well in front of the surface to -1 behind it, and 1 where a voxel was not `seen`."""

    distances: np.ndarray
    seen: np.ndarray
    world_from_volume: np.ndarray

    def surface(self) -> np.ndarray:
        """(N, 3) world points at which the distance changes sign between two voxels that were seen."""
        behind, crossings = np.argwhere(self.distances < 0), []
        inner = self.distances[tuple(behind.T)]
        for step in (*np.eye(3, dtype=int), *-np.eye(3, dtype=int)):
            beside = tuple(np.clip(behind + step, 0, np.array(self.seen.shape) - 1).T)
            outer = self.distances[beside]
            crossed = self.seen[beside] & (outer >= 0)
            crossings.append(behind[crossed] + step * (inner[crossed] / (inner - outer)[crossed])[:, None])
        return transform(self.world_from_volume, np.concatenate(crossings).astype(np.float32))


def reconstruct(frames: Sequence[Frame], poses: Sequence[np.ndarray]) -> Volume:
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
    return Volume(np.where(weights > 0, sums / (weights + 1e-9), 1), weights > 0, world_from_volume)


@njit(cache=True, fastmath=True)
def _add(sums: np.ndarray, weights: np.ndarray, depth: np.ndarray, move: np.ndarray) -> None:
    """Each voxel's distance in front of the surface, cut off at a reach that grows with the noise."""
    rows, columns = depth.shape
    # Each limit of the view is a plane, so a column of voxels is in view between two heights.
    limits = np.stack((
        move[0] + 0.5 * move[2], (columns - 0.5) * move[2] - move[0],
        move[1] + 0.5 * move[2], (rows - 0.5) * move[2] - move[1],
    ))  # fmt: skip
    for x, y in np.ndindex(sums.shape[:2]):
        low, high = 0.0, float(sums.shape[2])
        for limit in range(4):
            level, slope = limits[limit, 0] * x + limits[limit, 1] * y + limits[limit, 3], limits[limit, 2]
            if slope > 1e-9:
                low = max(low, -level / slope)
            elif slope < -1e-9:
                high = min(high, 1 - level / slope)
        for z in range(int(low), int(high)):
            distance = move[2, 0] * x + move[2, 1] * y + move[2, 2] * z + move[2, 3]
            if not 0.3 < distance < RANGE:
                continue
            u = (move[0, 0] * x + move[0, 1] * y + move[0, 2] * z + move[0, 3]) / distance + 0.5
            v = (move[1, 0] * x + move[1, 1] * y + move[1, 2] * z + move[1, 3]) / distance + 0.5
            if 0 <= u < columns and 0 <= v < rows and depth[int(v), int(u)] > 0:
                ahead = (depth[int(v), int(u)] - distance) / (1.5 * VOXEL + 0.003 * distance**2)
                if ahead > -1:
                    sums[x, y, z] += min(ahead, 1) / distance**2
                    weights[x, y, z] += 1 / distance**2
