"""The solids that models are made of. Faces and unit shapes are cached, so a part costs a few array operations.

Closed solids wind outwards. A span is a (low, high) pair along one axis, in either order.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from .mesh import Material, Mesh

Span = tuple[float, float]


def box(size: Any, center: Any, material: Material, bevel: float = 0.0) -> Mesh:
    """12 triangles, or 44 with chamfered edges."""
    return _rounded_box(size, center, material, bevel, 1 if bevel > 0 else 0)


def slab(x: Span, y: Span, z: Span, material: Material, bevel: float = 0.0) -> Mesh:
    """A box given by where its sides lie."""
    return box(*_size_and_center(x, y, z), material, bevel)


def cushion(x: Span, y: Span, z: Span, material: Material, radius: float = 0.04) -> Mesh:
    """A slab with rounded edges: 108 triangles."""
    return _rounded_box(*_size_and_center(x, y, z), material, radius, 3)


def cylinder(
    radius: float, height: float, base: Any, material: Material, segments: int = 12, top_radius: float | None = None
) -> Mesh:
    """Upright on the point `base`; a cone if `top_radius` differs."""
    return lathe([(radius, 0), (radius if top_radius is None else top_radius, height)], base, material, segments)


def lathe(profile: Any, base: Any, material: Material, segments: int = 16, stretch: Span = (1, 1)) -> Mesh:
    """(radius, height) pairs, from the bottom up, turned about Z and capped. `stretch` scales X and Y."""
    profile = np.asarray(profile, np.float32)
    rings = np.empty((len(profile), segments, 3), np.float32)
    rings[..., :2] = profile[:, :1, None] * (_outline(segments, 2.0) * stretch)
    rings[..., 2] = profile[:, 1:]
    return loft(rings + np.asarray(base, np.float32), material)


def ellipsoid(size: Any, center: Any, material: Material, segments: int = 12) -> Mesh:
    angles = np.linspace(0.15, np.pi - 0.15, max(4, segments // 2 + 1))
    profile = np.stack([np.sin(angles) / 2, -np.cos(angles) / np.cos(0.15) * size[2] / 2], axis=1)
    return lathe(profile, center, material, segments, (size[0], size[1]))


def ring(x: Span, y: Span, z: float, squareness: float = 2.0, segments: int = 24) -> np.ndarray:
    """(segments, 3): a level superellipse for `loft`. Squareness 2 is an ellipse, and 8 nearly a rectangle."""
    size, center = _size_and_center(x, y, (z, z))
    points = np.zeros((segments, 3), np.float32)
    points[:, :2] = _outline(segments, round(squareness, 1))
    return points * np.array(size, np.float32) / 2 + np.array(center, np.float32)


def loft(rings: Any, material: Material, capped: bool = True) -> Mesh:
    """A skin over rings (R, N, 3). The end rings must be convex if `capped`."""
    rings = np.asarray(rings, np.float32)
    return Mesh.of(rings.reshape(-1, 3), _grid_faces(*rings.shape[:2], True, capped), material)


def sheet(grid: np.ndarray, material: Material) -> Mesh:
    """An open surface through points (rows, columns, 3)."""
    return Mesh.of(grid.reshape(-1, 3), _grid_faces(*grid.shape[:2], False, False), material)


def rod(
    start: Any, end: Any, radius: float, material: Material, segments: int = 8, end_radius: float | None = None
) -> Mesh:
    """A straight bar between two points. With 4 segments it is square."""
    around = _outline(segments, 2.0) @ _across([b - a for a, b in zip(start, end, strict=True)])
    return loft([around * radius + start, around * (radius if end_radius is None else end_radius) + end], material)


def tube(path: Any, radius: float, material: Material, segments: int = 6) -> Mesh:
    """A pipe through points (N, 3)."""
    path = np.asarray(path, float)
    steps = np.diff(path, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-12
    directions = np.concatenate([steps[:1], steps[:-1] + steps[1:], steps[-1:]]).tolist()
    frames = [_across(directions[0])]
    for direction in directions[1:]:
        frames.append(_across(direction, frames[-1][1].tolist()))
    return loft(_outline(segments, 2.0) @ np.array(frames) * radius + path[:, None], material)


def with_vertices(mesh: Mesh, vertices: np.ndarray) -> Mesh:
    return Mesh(vertices.astype(np.float32, copy=False), mesh.faces, mesh.face_materials, mesh.materials)


def shifted(mesh: Mesh, offset: Any) -> Mesh:
    return with_vertices(mesh, mesh.vertices + np.asarray(offset, np.float32))


def turned(mesh: Mesh, angle: float, axis: int = 2, pivot: Any = (0, 0, 0)) -> Mesh:
    """Turned counter-clockwise about X, Y or Z (`axis` 0, 1 or 2) through `pivot`."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turn = np.eye(3, dtype=np.float32)
    turn[first, first] = turn[second, second] = math.cos(angle)
    turn[first, second], turn[second, first] = math.sin(angle), -math.sin(angle)
    pivot = np.asarray(pivot, np.float32)
    return with_vertices(mesh, (mesh.vertices - pivot) @ turn + pivot)


def mirrored(mesh: Mesh) -> Mesh:
    """The reflection in the plane x = 0."""
    faces = mesh.faces[:, ::-1].copy()
    return Mesh(mesh.vertices * np.array((-1, 1, 1), np.float32), faces, mesh.face_materials, mesh.materials)


def bounds(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest corner."""
    columns = np.ascontiguousarray(mesh.vertices.T)
    return columns.min(axis=1), columns.max(axis=1)


def filling(mesh: Mesh, size: Any) -> Mesh:
    """Stretched to exactly `size`, standing on z = 0 and centred on its footprint."""
    low, high = bounds(mesh)
    foot = np.array([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]], np.float32)
    return with_vertices(mesh, (mesh.vertices - foot) * (np.array(size, np.float32) / np.maximum(high - low, 1e-9)))


def _size_and_center(x: Span, y: Span, z: Span) -> tuple[Any, Any]:
    size = abs(x[1] - x[0]), abs(y[1] - y[0]), abs(z[1] - z[0])
    return size, ((x[0] + x[1]) / 2, (y[0] + y[1]) / 2, (z[0] + z[1]) / 2)


def _rounded_box(size: Any, center: Any, material: Material, radius: float, steps: int) -> Mesh:
    basis, faces = _box_template(steps)
    width, depth, height = size
    radius = min(radius, 0.49 * min(size))
    rows = (width / 2, 0, 0), (0, depth / 2, 0), (0, 0, height / 2), (radius, 0, 0), (0, radius, 0), (0, 0, radius)
    return Mesh.of(basis @ np.array((*rows, center), np.float32), faces, material)


@cache
def _box_template(steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex as (corner signs, offset from that corner for a unit radius, 1), and the faces."""
    # Each side is a grid whose outer lines wrap half-way round the edge, as on a cube-mapped sphere.
    lines = [(-1, -1.0), (-1, 0.0), (1, 0.0), (1, 1.0)] if steps == 3 else [(-1, 0.0), (1, 0.0)]
    index: dict[tuple[float, ...], int] = {}

    def vertex(signs: Any, direction: Any) -> int:
        offset = np.array(direction) / np.linalg.norm(direction) - signs if steps else np.zeros(3)
        return index.setdefault((*signs, *np.round(offset, 6), 1.0), len(index))

    faces = []
    for axis, side in product(range(3), (-1, 1)):
        cells = [np.roll([(side, side), u, v], axis, axis=0).T for u, v in product(lines, lines)]
        grid = np.array([vertex(signs, direction) for signs, direction in cells])
        faces += grid[_grid_faces(len(lines), len(lines), False, False)].tolist()
    if steps == 1:
        for signs in product((-1, 1), repeat=3):
            directions = np.diag(signs)
            faces.append([vertex(signs, direction) for direction in directions])
            for axis in np.flatnonzero(np.array(signs) < 0).tolist():
                ends = signs, signs - 2 * directions[axis]
                a, b, c, d = (vertex(end, directions[(axis + turn) % 3]) for end in ends for turn in (1, 2))
                faces += [[a, b, d], [a, d, c]]
    basis, triangles = np.array(list(index), np.float32), np.array(faces, np.int32)
    inward = np.linalg.det((basis[:, :3] + 0.3 * basis[:, 3:6])[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return basis, triangles


@cache
def _grid_faces(rows: int, columns: int, closed: bool, capped: bool) -> np.ndarray:
    here = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=-1)[:, : columns if closed else -1]
    faces = [quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
    if capped:
        fan = np.array([(0, corner, corner + 1) for corner in range(1, columns - 1)])
        faces += [here[0][fan[:, ::-1]], here[-1][fan]]
    return np.concatenate(faces)


@cache
def _outline(segments: int, squareness: float) -> np.ndarray:
    """(segments, 2), counter-clockwise, reaching exactly 1 along X and Y."""
    angles = (np.arange(segments) + 0.5) * 2 * np.pi / segments
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    points = np.sign(circle) * np.abs(circle) ** (2 / squareness)
    return (points / np.abs(points).max(axis=0)).astype(np.float32)


def _across(direction: Sequence[float], hint: Sequence[float] | None = None) -> np.ndarray:
    """(2, 3): unit vectors square to `direction`, the second as near to `hint` as can be."""
    if hint is None:
        hint = (0, 1, 0) if abs(direction[2]) > 0.5 * math.hypot(*direction) else (0, 0, 1)
    first = _unit_cross(hint, direction)
    return np.array([first, _unit_cross(direction, first)])


def _unit_cross(a: Sequence[float], b: Sequence[float]) -> tuple[float, float, float]:
    # Plain floats: np.cross costs twenty times as much on one vector.
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.hypot(x, y, z) or 1.0
    return x / length, y / length, z / length
