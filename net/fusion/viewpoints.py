"""Where a person would stand and look to see all of a levelled scan."""

import numpy as np
from scipy import ndimage

from ...rgbd.box import upright_pose
from ...rgbd.frame import Frame, Intrinsics
from ...rgbd.levelling import rotation_from_up

CAMERA, SHAPE = Intrinsics(250, 250, 159.5, 119.5), (240, 320)
MAX_STATIONS = 32
_CELL = 0.15
_STATION_GAP = 1.3
_HEADINGS = 6
_EYE_HEIGHT = 1.45
_PITCH = np.radians(22)


def viewpoints(points: np.ndarray) -> list[np.ndarray]:
    """`world_from_camera` of a turn on the spot at each of some places that are spread over the floor."""
    level = np.eye(4)
    level[:3, :3] = rotation_from_up(np.array([0, -np.cos(_PITCH), -np.sin(_PITCH)]))
    return [
        upright_pose(2 * np.pi * (heading + 0.37 * number) / _HEADINGS, (x, y, _EYE_HEIGHT)) @ level
        for number, (x, y) in enumerate(_stations(points))
        for heading in range(_HEADINGS)
    ]


def shows_room(frame: Frame) -> bool:
    """Any other view is of a wall at arm's length, or of the void."""
    return bool((frame.depth > 1.3).mean() > 0.15)


def _stations(points: np.ndarray) -> np.ndarray:
    low, high = np.percentile(points[:, :2], [0.1, 99.9], axis=0) + np.array([[-3], [3]]) * _CELL
    edges = [np.arange(start, end + _CELL, _CELL) for start, end in zip(low, high, strict=True)]

    def occupied(bottom: float, top: float) -> np.ndarray:
        return np.histogramdd(points[(points[:, 2] > bottom) & (points[:, 2] < top), :2], edges)[0] > 0

    inside = ndimage.binary_fill_holes(ndimage.binary_closing(occupied(-0.3, 1.9), iterations=2))
    room = ndimage.distance_transform_edt(inside & ~occupied(1.15, 1.9)) * _CELL
    cells = np.argwhere(room >= min(0.4, room.max()))
    places = low + (cells + 0.5) * _CELL
    # Standing over a table would hide it, so such places count as nearer to those already taken.
    favour = np.where(occupied(0.3, 1.15)[tuple(cells.T)], 0.7, 1)
    chosen = [int(room[tuple(cells.T)].argmax())]
    apart = np.full(len(places), np.inf)
    while len(chosen) < MAX_STATIONS:
        apart = np.minimum(apart, np.linalg.norm(places - places[chosen[-1]], axis=1))
        if (apart * favour).max() < (_STATION_GAP if len(chosen) >= 5 else 0.5):
            break
        chosen.append(int((apart * favour).argmax()))
    return places[chosen]
