"""The floor plan: a rectangular or L-shaped room, its openings, and the hall that shows through its doorway.

Every wall lies on a line of the occupancy grid.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...rgbd.box import Box
from .keeping import walls_around
from .occupancy import CELL
from .rules import RoomRules

WALL_THICKNESS = 0.12
SKIRTING_HEIGHT = 0.09

Rectangle = tuple[float, float, float, float]  # Lowest x and y, then highest x and y.


@dataclass(frozen=True, eq=False)
class Axes:
    """A place on the floor and the way it faces. `along` runs to the right as seen from the front, `out` forwards."""

    x: float
    y: float
    yaw: float

    def at(self, along: "np.ndarray | float", out: "np.ndarray | float") -> np.ndarray:
        """World positions (..., 2)."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        points = complex(self.x, self.y) + along * complex(cos, sin) + out * complex(sin, -cos)
        return np.asarray(points)[..., None].view(float)

    def local(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of `at`."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = points[..., 0] - self.x, points[..., 1] - self.y
        return x * cos + y * sin, x * sin - y * cos

    def patch(self, left: float, right: float, near: float, far: float) -> np.ndarray:
        """(4, 2) corners of a rectangle."""
        return self.at(np.array([left, right, right, left]), np.array([near, near, far, far]))


@dataclass(frozen=True, eq=False)
class Wall(Axes):
    """Starts at (x, y) and faces the room. `corners` says whether its start and its end are inside corners."""

    length: float
    corners: tuple[bool, bool]


@dataclass(frozen=True)
class Opening:
    kind: str
    wall: Wall
    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True)
class Space:
    """`outline` runs clockwise. `parts` tile it, the largest first."""

    outline: tuple[tuple[float, float], ...]
    parts: tuple[Rectangle, ...]

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        points = [complex(*point) for point in self.outline]
        steps = [end - start for start, end in zip(points, points[1:] + points[:1], strict=True)]
        inner = [(step / before).imag < 0 for before, step in zip(steps[-1:] + steps, steps, strict=False)]
        corners = zip(inner, inner[1:] + inner[:1], strict=True)
        return tuple(
            Wall(start.real, start.imag, math.atan2(step.imag, step.real), abs(step), ends)
            for start, step, ends in zip(points, steps, corners, strict=True)
        )

    @cached_property
    def bounds(self) -> Rectangle:
        xs, ys = zip(*self.outline, strict=True)
        return min(xs), min(ys), max(xs), max(ys)


@dataclass(frozen=True)
class Plan:
    """`openings` starts with the doorway as seen from the room, then as seen from the hall."""

    room: Space
    hall: Space
    openings: tuple[Opening, ...]
    height: float

    @property
    def threshold(self) -> Rectangle:
        door = self.openings[0]
        return _bounds(door.wall.patch(door.left, door.right, 0, -WALL_THICKNESS))

    def ground(self) -> tuple[np.ndarray, tuple[int, int]]:
        """The floor's height in each cell, with skirting, and +inf beyond the walls; and the first cell."""
        x0, y0, x1, y1 = (round(edge / CELL) for edge in _bounds(np.array(self.room.outline + self.hall.outline)))
        ground = np.full((x1 - x0, y1 - y0), np.inf, np.float32)

        def fill(rectangle: Rectangle, height: float) -> None:
            left, near, right, far = (round(edge / CELL) for edge in rectangle)
            ground[left - x0 : right - x0, near - y0 : far - y0] = height

        for part in (*self.room.parts, *self.hall.parts, self.threshold):
            fill(part, 0)
        for wall in self.room.walls + self.hall.walls:
            fill(_bounds(wall.patch(0, wall.length, 0, CELL)), SKIRTING_HEIGHT)
        return ground, (x0, y0)


def draw_plan(rules: RoomRules, size: tuple[float, float], kept: Sequence[Box], rng: np.random.Generator) -> Plan:
    """A plan around the origin, or moved and grown so that it holds the kept boxes."""
    height = max([rng.uniform(rules.height[0], rng.uniform(*rules.height)), *_tops(kept)])
    (x0, x1), (y0, y1) = (walls_around(kept, axis, 2 * _snap(side / 2)) for axis, side in enumerate(size))
    bounds = _snap(x0), _snap(y0), _snap(x1), _snap(y1)
    room = _rectangle(bounds)
    if rng.random() < rules.l_shaped:
        notched, notch = _notched(bounds, rng)
        room = room if any(_overlaps(notch, box) for box in kept) else notched
    outer = [wall for wall in room.walls if all(wall.corners)]
    door = _free_opening("doorway", outer, rng.uniform(*rules.doorway), (0, 2.04), [], kept, rng)
    assert door is not None
    hall, far_side = _hall(door, rng)
    openings = [door, far_side]
    outer = [wall for wall in outer if wall is not door.wall]
    sill, head = rng.uniform(0.65, 1.1), min(height - 0.2, rng.uniform(2.0, 2.4))
    for _ in range(rng.integers(int(rules.windows[0]), int(rules.windows[1]) + 1)):
        window = _free_opening("window", outer, rng.uniform(0.7, 1.8), (sill, head), openings, kept, rng)
        openings += [window] if window else []
    return Plan(room, hall, tuple(openings), height)


def _snap(length: float) -> float:
    return round(length / CELL) * CELL


def _bounds(points: np.ndarray) -> Rectangle:
    xs, ys = points.T[:2].tolist()
    return min(xs), min(ys), max(xs), max(ys)


def _tops(boxes: Sequence[Box]) -> list[float]:
    return [box.center[2] + box.size[2] / 2 for box in boxes]


def _overlaps(rectangle: Rectangle, box: Box) -> bool:
    x0, y0, x1, y1 = _bounds(box.corners())
    return (
        x0 < rectangle[2] + CELL and x1 > rectangle[0] - CELL and y0 < rectangle[3] + CELL and y1 > rectangle[1] - CELL
    )


def _rectangle(bounds: Rectangle) -> Space:
    x0, y0, x1, y1 = bounds
    return Space(((x0, y1), (x1, y1), (x1, y0), (x0, y0)), (bounds,))


def _notched(bounds: Rectangle, rng: np.random.Generator) -> tuple[Space, Rectangle]:
    """The rectangle less one corner, and that corner."""
    x0, y0, x1, y1 = bounds
    flip_x, flip_y = rng.random(2) < 0.5
    (x0, x1), (y0, y1) = (x1, x0) if flip_x else (x0, x1), (y1, y0) if flip_y else (y0, y1)
    x, y = _snap(x1 - (x1 - x0) * rng.uniform(0.15, 0.4)), _snap(y1 - (y1 - y0) * rng.uniform(0.15, 0.4))
    outline = ((x0, y1), (x, y1), (x, y), (x1, y), (x1, y0), (x0, y0))
    main, arm, notch = (
        _bounds(np.array(pair)) for pair in (((x0, y0), (x1, y)), ((x0, y), (x, y1)), ((x, y), (x1, y1)))
    )
    return Space(outline if flip_x == flip_y else outline[::-1], (main, arm)), notch


def _free_opening(
    kind: str,
    walls: Sequence[Wall],
    width: float,
    heights: tuple[float, float],
    others: Sequence[Opening],
    kept: Sequence[Box],
    rng: np.random.Generator,
) -> Opening | None:
    """An opening clear of the others and of kept things. A doorway is returned even if something stands before it."""
    for _ in range(30):
        wall = walls[int(rng.integers(len(walls)))]
        own_width = _snap(min(width, 0.55 * wall.length))
        # Doors are mostly near a corner, and windows near the middle.
        left = _snap(0.14 + (wall.length - own_width - 0.28) * rng.beta(*(0.3, 0.3) if kind == "doorway" else (2, 2)))
        opening = Opening(kind, wall, left, left + own_width, *heights)
        before = _bounds(wall.patch(left - 0.1, opening.right + 0.1, 0, 0.7 if kind == "doorway" else 0.2))
        blocked = any(top > heights[0] and _overlaps(before, box) for box, top in zip(kept, _tops(kept), strict=True))
        crowded = any(
            other.wall is wall and other.left - 0.5 < opening.right and left < other.right + 0.5 for other in others
        )
        if not blocked and not crowded:
            return opening
    return opening if kind == "doorway" else None


def _hall(door: Opening, rng: np.random.Generator) -> tuple[Space, Opening]:
    before, after, depth = (
        _snap(length) for length in rng.uniform((0.2, 0.2, 1.1), (1.6, 1.6, 2.2 + 1.5 * (door.right - door.left)))
    )
    hall = _rectangle(
        _bounds(door.wall.patch(door.left - before, door.right + after, -WALL_THICKNESS, -WALL_THICKNESS - depth))
    )
    shared = min(hall.walls, key=lambda wall: math.cos(wall.yaw - door.wall.yaw))
    return hall, Opening("doorway", shared, after, after + door.right - door.left, door.bottom, door.top)
