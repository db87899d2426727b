"""Which way up a phone's frame is when no pose says so. Phones save the sensor's rows however they are held."""

import numpy as np

from ..frame import Frame
from ..levelling import Surface, find_turned_up, sample_surface, up_likeness

_UPRIGHT_FAVOUR = 1.0


def may_be_turned(shape: tuple[int, ...]) -> bool:
    """Portrait frames, and the size of Apple's LiDAR. Other cameras are nearly always held upright."""
    return shape[0] > shape[1] or shape == (192, 256)


def turned_gravity(frame: Frame) -> np.ndarray | None:
    """Down in camera axes if the frame looks sideways or upside down, and None if levelling can be left to find it."""
    surface = sample_surface(frame)
    if len(surface.points) < 500:
        return None
    few = slice(None, None, len(surface.points) // 4000 + 1)
    surface = Surface(surface.points[few], surface.normals[few], surface.areas[few])
    ups = [find_turned_up(surface, quarters) for quarters in range(4)]
    best = int(np.argmax(np.add([up_likeness(surface, up) for up in ups], (_UPRIGHT_FAVOUR, 0, 0, 0))))
    return -ups[best] if best else None
