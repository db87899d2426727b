"""Which way is up in a scanned mesh or cloud, and where its floor is."""

import numpy as np
from scipy.spatial import KDTree

from ...rgbd.box import nearest_square, upright_pose
from ...rgbd.frame import inverse, transform
from ...rgbd.levelling import Surface
from .cloud import one_in_each_voxel
from .walk import level_camera, level_pooled

_CELL = 0.2
_SPACING = 0.04
_SAMPLES = 20_000
# Scanning apps write Y or Z up, and reconstructions in a first camera's axes have Y down.
_USUAL_UPS = {(0, 1, 0): 1.2, (0, 0, 1): 1.2, (0, -1, 0): -0.3, (0, 0, -1): -0.5, (1, 0, 0): -0.5, (-1, 0, 0): -0.5}


def level_scan(points: np.ndarray, gravity: np.ndarray | None, align_walls: bool) -> tuple[np.ndarray, float]:
    """`world_from_scan`, which moves the scan as little as it can, and the walls' yaw in that world."""
    surface = _surface(points)
    if gravity is None:
        up = np.array(max(_USUAL_UPS, key=lambda axis: _USUAL_UPS[axis] + _standing(surface, np.array(axis))), float)
    else:
        up = -np.asarray(gravity, float) / np.linalg.norm(gravity)
    middle = np.median(surface.points, axis=0)
    eye = middle + up * (np.percentile(surface.points @ up, 1) + 1.35 - middle @ up)
    camera_from_scan = level_camera(up, eye)
    points = transform(camera_from_scan, surface.points)
    normals = surface.normals @ camera_from_scan[:3, :3].T.astype(np.float32)
    normals *= -np.sign(np.einsum("ij,ij->i", points, normals))[:, None]
    seen = Surface(points, normals, surface.areas)
    world_from_scan, wall_yaw = level_pooled(seen, camera_from_scan, refine=gravity is None)
    # The scan's origin and its X axis, or its Y axis where X is up, stay where they were as seen from above.
    x, y = world_from_scan[:2, int(abs(up[0]) > 0.9)]
    yaw = np.arctan2(y, x)
    if align_walls:
        yaw = nearest_square(wall_yaw, yaw)
    return inverse(upright_pose(yaw, (*world_from_scan[:2, 3], 0))) @ world_from_scan, float(wall_yaw - yaw)


def _surface(points: np.ndarray) -> Surface:
    """Normals come from neighbourhoods, since a scan's own triangles are too small and noisy. They face either way."""
    points = points[one_in_each_voxel(points, _SPACING)]
    few = points[:: len(points) // _SAMPLES + 1]
    around = points[KDTree(points, balanced_tree=False).query(few, min(20, len(points)))[1].reshape(len(few), -1)]
    offsets = around - around.mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][:, :, 0]
    return Surface(few, normals, np.full(len(few), _SPACING**2 * len(points) / len(few), np.float32))


def _standing(surface: Surface, up: np.ndarray) -> float:
    """How much like a room the scan is with this up: low, with a floor, and with furniture in its lower part."""
    heights = surface.points @ up
    low, high = np.percentile(heights, [1, 99])
    heights, span = heights - low, high - low
    facing = abs(surface.normals @ up)
    cells = np.floor(surface.points[:, up == 0] / _CELL).astype(np.int64) @ [1 << 32, 1]
    floor = len(np.unique(cells[(facing > 0.9) & (heights < 0.15)])) / len(np.unique(cells))
    square = float(((facing > 0.95) | (facing < 0.2)).mean())
    # Seats and table tops lie within a metre of the floor, and little that is level hangs above them.
    level = heights[(facing > 0.9) & (heights > 0.25) & (heights < span - 0.25)]
    tops = ((level < 1.05).sum() - (level > 1.3).sum()) / (len(level) + 0.005 * len(heights))
    # Whatever faces sideways thins out above the furniture.
    sides = heights[facing < 0.7] / max(span, 1e-6)
    thinning = ((sides < 0.4).sum() - (sides > 0.6).sum()) / (len(sides) + 1)
    return floor + 2 * square + 0.5 * tops + 3 * thinning - 1.5 * max(span - 2.6, 0)
