"""Upright boxes. World Z is up; at yaw 0 an object's front faces -Y, and yaw turns counter-clockwise about Z."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

Vector = tuple[float, float, float]

_CORNER_SIGNS = np.array([[x, y, z] for z in (-1, 1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])


def vector(values: Any) -> Vector:
    x, y, z = values
    return float(x), float(y), float(z)


def nearest_square(wall_yaw: float, yaw: float) -> float:
    """The yaw nearest to `yaw` that is a whole number of quarter turns from `wall_yaw`."""
    return float(wall_yaw + np.round((yaw - wall_yaw) / (np.pi / 2)) * np.pi / 2)


def upright_pose(yaw: float, position: Any = (0, 0, 0)) -> np.ndarray:
    """The (4, 4) transform that turns about Z and then moves."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y, z = position
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], float)


def wrap(angle: Any) -> Any:
    """The same angle in [-pi, pi)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


@dataclass(frozen=True)
class Box:
    """A detected or true object. `size` is the full width, depth and height at yaw 0, around `center`.

    A detection has a `score`, and a true object has `front_known` instead. `extra` holds any further JSON keys.
    """

    label: str
    center: Vector
    size: Vector
    yaw: float
    score: float | None = None
    front_known: bool = True
    extra: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def world_from_box(self) -> np.ndarray:
        return upright_pose(self.yaw, self.center)

    def corners(self) -> np.ndarray:
        """(8, 3): the footprint counter-clockwise, then the same at the top."""
        return (_CORNER_SIGNS * self.size / 2) @ self.world_from_box[:3, :3].T + self.center

    def contains(self, points: np.ndarray, margin: float = 0.0) -> np.ndarray:
        """Which world points (..., 3) lie in the box grown by `margin` on every side."""
        local = (points - np.array(self.center, points.dtype)) @ self.world_from_box[:3, :3].astype(points.dtype)
        reach = np.array(self.size) / 2 + margin
        return (abs(local[..., 0]) <= reach[0]) & (abs(local[..., 1]) <= reach[1]) & (abs(local[..., 2]) <= reach[2])

    def moved(self, target_from_world: np.ndarray) -> Self:
        """The box in another world whose Z is also up."""
        x, y, _ = target_from_world[:3, :3] @ [np.cos(self.yaw), np.sin(self.yaw), 0]
        return replace(self, center=vector(target_from_world[:3] @ [*self.center, 1]), yaw=float(np.arctan2(y, x)))
