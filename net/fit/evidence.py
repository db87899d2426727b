"""What a frame shows of one object: a coarse crop of the depth image, and the points in it that may be the object's."""

from dataclasses import dataclass, replace

import numpy as np

from ...furniture.materials import linear
from ...furniture.shell import Wall
from ...rgbd.box import Box, vector
from ...rgbd.frame import Frame, Intrinsics, inverse, transform

_CROP_PIXELS = 1400
_MOST_POINTS = 160
_BOX_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Evidence:
    """depth, intrinsics: the crop and its camera. cloud: (M, 3) world points in or near the box.

    points: (N, 3), an even sample of `cloud`. weights: (N,), low where another object explains a point.
    noise: metres within which a point counts as lying on a surface.
    """

    depth: np.ndarray
    intrinsics: Intrinsics
    world_from_pixel: np.ndarray
    camera_from_world: np.ndarray
    cloud: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    noise: float


def gather(frame: Frame, world_from_camera: np.ndarray, box: Box, walls: tuple[Wall, ...]) -> Evidence:
    camera_from_world = inverse(world_from_camera)
    depth, intrinsics, _ = crop_around(frame, camera_from_world, box, _BOX_MARGIN, _CROP_PIXELS)
    cloud = transform(world_from_camera, intrinsics.unproject(depth)[depth > 0])
    cloud = cloud[box.contains(cloud, _BOX_MARGIN)]
    distance = float(transform(camera_from_world, np.array(box.center))[2])
    noise = 0.018 + 0.0012 * distance**2
    cloud = cloud[clear_of_shell(cloud, walls, noise)]
    # Multiples of the golden ratio never fall into step with the image's rows.
    points = cloud[np.arange(len(cloud)) * 0.6180339887 % 1 * len(cloud) < _MOST_POINTS]
    world_from_pixel = np.c_[world_from_camera[:3, :3] @ intrinsics.inverse_matrix, world_from_camera[:3, 3]]
    return Evidence(depth, intrinsics, world_from_pixel, camera_from_world, cloud, points, np.ones(len(points)), noise)


def crop_around(
    frame: Frame, camera_from_world: np.ndarray, box: Box, margin: float, most_pixels: float = np.inf
) -> tuple[np.ndarray, Intrinsics, tuple[slice, slice]]:
    """The depth around a box grown by `margin`, its camera, and where it lies in the frame. It may be empty."""
    corners = transform(camera_from_world, replace(box, size=vector(np.add(box.size, 2 * margin))).corners())
    corners[:, 2] = np.maximum(corners[:, 2], 0.02)
    pixels, limit = frame.intrinsics.project(corners), frame.depth.shape[::-1]
    left, top = pixels.min(axis=0).clip(0, limit).astype(int).tolist()
    right, bottom = (pixels.max(axis=0) + 1).clip(0, limit).astype(int).tolist()
    step = max(1, round(np.sqrt((right - left) * (bottom - top) / most_pixels)))
    window = slice(top, bottom, step), slice(left, right, step)
    camera = replace(frame.intrinsics, cx=frame.intrinsics.cx - left, cy=frame.intrinsics.cy - top).strided(step)
    return np.ascontiguousarray(frame.depth[window], np.float32), camera, window


def clear_of_shell(points: np.ndarray, walls: tuple[Wall, ...], margin: float) -> np.ndarray:
    """Which world points (N, 3) lie on neither the floor nor a wall."""
    clear = np.abs(points[:, 2]) > margin + 0.01
    for wall in walls:
        along, out = wall.coordinates(points)
        clear &= (np.abs(out) > margin + 0.01) | (along < -0.1) | (along > wall.length + 0.1)
    return clear


def certainty(box: Box) -> float:
    return 1.0 if box.score is None else box.score


def color_of(frame: Frame, camera_points: np.ndarray) -> list[float] | None:
    """The median linear RGB where the points show in the colour image."""
    if frame.color is None or not len(camera_points):
        return None
    shape = np.array(frame.color.shape[1::-1])
    pixels = (frame.intrinsics.project(camera_points) + 0.5) * shape / frame.depth.shape[::-1]
    columns, rows = pixels.astype(int).clip(0, shape - 1).T
    return linear(np.sort(frame.color[rows, columns], axis=0)[len(rows) // 2]).round(4).tolist()
