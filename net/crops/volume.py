"""The crop of a candidate box: the surfaces in and around it, from any number of views, in the box's own axes."""

from math import ceil

import numpy as np
from numba import njit
from scipy.special import logit

from ...furniture.classes import CLASSES
from ...rgbd.frame import Frame, transform
from .crop import Layout

VOLUME = Layout(
    "volume", side=24, cell_signs=(1,) * 20, fact_signs=(1,) * (len(CLASSES) + 6), number_signs=(-1, 1, 1, 1, 1, 1)
)
FIRST_SCORES, MEASURES, _IS_SCORED = slice(len(CLASSES)), slice(len(CLASSES), -1), -1
SHIFT_SCALE, _SIZE_SCALE = 8, 3
AROUND, _BELOW, _ABOVE = 0.25, 0.12, 0.25
_POINTS_A_RADIAN, _MOST_POINTS = 130, 80_000
_RANGE, _HIGHEST = 7.0, 2.4
_STRIP = 0.25
# Depth noise grows with the square of distance, and a point's weight falls with it from here on.
_SHARP_RANGE = 2.8


def view_points(frame: Frame, world_from_camera: np.ndarray) -> np.ndarray:
    """(N, 4) float32: points in the world, and how far each is to be trusted."""
    step = max(round(frame.intrinsics.fx / _POINTS_A_RADIAN), ceil((frame.depth.size / _MOST_POINTS) ** 0.5))
    depth, camera = frame.strided(step)
    near = (depth > 0) & (depth < _RANGE)
    points = transform(world_from_camera, camera.unproject(depth)[near])
    return np.column_stack([points, np.minimum(_SHARP_RANGE / depth[near], 1) ** 2])[points[:, 2] < _HIGHEST]


def cut_volumes(points: np.ndarray, boxes: np.ndarray, scores: np.ndarray | None = None) -> np.ndarray:
    """Crops of (N, 7) boxes from `view_points`. `scores` (N, classes) is what the top-down network made of each."""
    crops = VOLUME.blank(len(boxes))
    reaches = np.hypot(*(boxes[:, 3:5] / 2 + AROUND).T)
    nearby = _between(points, boxes[:, 0] - reaches, boxes[:, 0] + reaches)
    for crop, box, near in zip(crops, boxes, nearby, strict=True):
        _fill(VOLUME.cells(crop), near, box)
    facts = VOLUME.facts(crops)
    facts[:, MEASURES] = 2 * np.column_stack([np.log(boxes[:, 3:6]), boxes[:, 2:3] + boxes[:, 5:6] * [-0.5, 0.5]])
    if scores is not None:
        facts[:, FIRST_SCORES], facts[:, _IS_SCORED] = logit(scores.clip(0.01, 0.95)) / 2 + 2.3, 1
    return crops


def forget_scores(crops: np.ndarray) -> None:
    """As if they had been cut without any."""
    facts = VOLUME.facts(crops)
    facts[..., FIRST_SCORES], facts[..., _IS_SCORED] = 0, 0


def moves_between(boxes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(N, 6) corrections to each box's centre, along its own axes, and to its size. It keeps its yaw."""
    x, y, z = (wanted[:, :3] - boxes[:, :3]).T
    cos, sin = np.cos(boxes[:, 6]), np.sin(boxes[:, 6])
    crosswise = np.cos(2 * (wanted[:, 6:] - boxes[:, 6:])) < 0
    sizes = np.where(crosswise, wanted[:, [4, 3, 5]], wanted[:, 3:6])
    shifts = np.column_stack([cos * x + sin * y, cos * y - sin * x, z]) / (boxes[:, 3:6] + 2 * AROUND)
    return np.column_stack([SHIFT_SCALE * shifts, _SIZE_SCALE * np.log(sizes / boxes[:, 3:6])])


def moved(boxes: np.ndarray, moves: np.ndarray) -> np.ndarray:
    x, y, z = (moves[:, :3] / SHIFT_SCALE * (boxes[:, 3:6] + 2 * AROUND)).T
    cos, sin = np.cos(boxes[:, 6]), np.sin(boxes[:, 6])
    centers = boxes[:, :3] + np.column_stack([cos * x - sin * y, cos * y + sin * x, z])
    return np.column_stack([centers, boxes[:, 3:6] * np.exp((moves[:, 3:] / _SIZE_SCALE).clip(-1, 1)), boxes[:, 6]])


def _between(points: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> list[np.ndarray]:
    """For each range of x, its points and few others, so that a box need not visit the whole room."""
    # NumPy sorts 16-bit integers in linear time.
    strips, first, last = (
        ((x - lows.min(initial=np.inf)) / _STRIP).clip(-1, 2**15 - 1).astype(np.int16)
        for x in (points[:, 0], lows, highs)
    )
    order = np.argsort(strips, kind="stable")
    strips, points = strips[order], points.take(order, axis=0)
    return [
        points[start:end]
        for start, end in zip(strips.searchsorted(first), strips.searchsorted(last, "right"), strict=True)
    ]


@njit(cache=True, fastmath=True)
def _fill(cells: np.ndarray, points: np.ndarray, box: np.ndarray) -> None:
    """Each voxel takes its nearest and surest point, so it does not matter how often a place was seen."""
    side, _, slices = cells.shape
    cos, sin = np.cos(box[6]), np.sin(box[6])
    across, along = (side - 1) / (box[3] + 2 * AROUND), (side - 1) / (box[4] + 2 * AROUND)
    bottom, up = box[2] - box[5] / 2 - _BELOW, (slices - 1) / (box[5] + _BELOW + _ABOVE)
    for index in range(len(points)):
        east, north = points[index, 0] - box[0], points[index, 1] - box[1]
        x = (cos * east + sin * north) * across + (side - 1) / 2
        y = (cos * north - sin * east) * along + (side - 1) / 2
        z = (points[index, 2] - bottom) * up
        if not (0 <= x < side - 1 and 0 <= y < side - 1 and 0 <= z < slices - 1):
            continue
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                for level in range(int(z), int(z) + 2):
                    nearness = 1 - (x - column) ** 2 - (y - row) ** 2 - (z - level) ** 2
                    cells[row, column, level] = max(cells[row, column, level], nearness * points[index, 3])
