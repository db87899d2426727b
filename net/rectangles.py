"""Image rectangles: left, top, right and bottom, in pixels."""

from collections.abc import Sequence

import numpy as np

from ..rgbd.box import Box
from ..rgbd.frame import Frame, transform

_NEAR = 0.1
_EDGES = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4], [0, 4], [1, 5], [2, 6], [3, 7]])


def projected_rectangles(boxes: Sequence[Box], world_from_camera: np.ndarray, frame: Frame) -> np.ndarray:
    """(N, 4) bounds of each box in the depth image, cut to the image."""
    corners = transform(np.linalg.inv(world_from_camera), np.reshape([box.corners() for box in boxes], (-1, 8, 3)))
    # An edge that passes behind the camera counts only up to the near plane.
    start = corners[:, _EDGES.ravel()]
    end = corners[:, _EDGES[:, ::-1].ravel()]
    share = np.clip((_NEAR - start[..., 2:]) / np.maximum(end[..., 2:] - start[..., 2:], 1e-9), 0, 1)
    points = start + share * (end - start)
    in_front = points[..., 2:] > _NEAR / 2
    pixels = frame.intrinsics.project(np.where(in_front, points, 1))
    low, high = np.where(in_front, pixels, np.inf).min(1), np.where(in_front, pixels, -np.inf).max(1)
    return cut_to_image(np.hstack([low, np.maximum(high, low)]), frame)


def cut_to_image(rectangles: np.ndarray, frame: Frame) -> np.ndarray:
    return rectangles.clip(0, np.tile(frame.depth.shape[::-1], 2) - 1)


def rectangle_ious(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(len(first), len(second)) intersection over union."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(2)
    areas = [(rectangles[:, 2:] - rectangles[:, :2]).prod(1) for rectangles in (first, second)]
    return shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-9)
