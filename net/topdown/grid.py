"""The network's input: a levelled frame seen from above, in cells that are square to the walls.

Most furniture stands square to the walls, so turning the grid that way leaves the network far less to learn.
Cells hold surface area rather than point counts, so the sensor's resolution does not matter.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ...rgbd.box import nearest_square, upright_pose
from ...rgbd.frame import Frame, transform
from ...rgbd.levelling import Surface, find_wall_yaw, rotation_from_up

CELL = 0.0625
STRIDE = 2
OUTPUT_CELL = STRIDE * CELL
RANGE = 8.0
SLICES = 19
SIGHT_HEIGHTS = np.array([0.15, 0.35, 0.55, 0.8, 1.1, 1.5])
# After the slices and the sight heights: mean normal (x, y) low and high, (cos, sin) of four times its angle, top.
NORMALS = SLICES + len(SIGHT_HEIGHTS)
CHANNELS = NORMALS + 7
MIRROR_SIGNS = np.ones(CHANNELS, np.int8)
MIRROR_SIGNS[[NORMALS, NORMALS + 2, NORMALS + 5]] = -1
_WORKING_WIDTH = 320
_MARGIN = 0.3
SIZE_STEP = 8


@dataclass(frozen=True)
class Grid:
    """cells: (rows, columns, CHANNELS) int8, 127 for 1. Grid axes have their origin at the corner of cell (0, 0).

    points: (h, w, 3) in grid axes for `depth[::step, ::step]`, with `valid` (h, w) saying which are real.
    """

    cells: np.ndarray
    grid_from_world: np.ndarray
    points: np.ndarray
    valid: np.ndarray


def encode(frame: Frame, surface: Surface, world_from_camera: np.ndarray, wall_yaw: float | None = None) -> Grid:
    """The grid follows `wall_yaw` where that is given, and else the walls that the surface shows."""
    step = max(1, round(max(frame.depth.shape) / _WORKING_WIDTH))
    depth, camera = frame.strided(step)
    grid_from_world = upright_pose(-(facing_wall_yaw(surface, world_from_camera) if wall_yaw is None else wall_yaw))
    points = transform(grid_from_world @ world_from_camera, camera.unproject(depth))
    valid = (depth > 0) & (depth < RANGE)
    sample = points[::3, ::3][valid[::3, ::3]]
    sample = sample[sample[:, 2] < 2, :2]
    low, high = np.percentile(sample, [0.05, 99.95], axis=0) if len(sample) else np.zeros((2, 2))
    columns, rows = np.ceil(np.minimum(high - low + 2 * _MARGIN, 2 * RANGE) / CELL / SIZE_STEP).astype(int) * SIZE_STEP
    # On whole output cells, so that the grids of several views line up.
    corner = np.round((low + high - np.array([columns, rows]) * CELL) / 2 / OUTPUT_CELL) * OUTPUT_CELL
    grid_from_world[:2, 3] = -corner
    points -= np.array([*corner, 0], np.float32)
    grid_from_camera = grid_from_world @ world_from_camera
    cells = np.zeros((rows, columns, CHANNELS), np.float32)
    _add_occupancy(cells, points, depth, 1 / (camera.fx * camera.fy * CELL**2))
    _add_sight(cells, depth, camera.matrix @ np.linalg.inv(grid_from_camera)[:3])
    normals = surface.normals @ grid_from_camera[:3, :3].T.astype(np.float32)
    _add_normals(cells, transform(grid_from_camera, surface.points), normals, surface.areas / CELL**2)
    return Grid(_squash(cells), grid_from_world, points, valid)


def facing_wall_yaw(surface: Surface, world_from_camera: np.ndarray) -> float:
    """Of the walls' four yaws, the one from which the camera looks most nearly along +Y, as it does in training."""
    up = world_from_camera[2, :3]
    right = world_from_camera[:3, :3] @ rotation_from_up(up / np.linalg.norm(up))[0]
    return nearest_square(find_wall_yaw(surface, world_from_camera), float(np.arctan2(right[1], right[0])))


def mirrored(cells: np.ndarray) -> np.ndarray:
    """The cells of the same scene with x reversed."""
    return cells[:, ::-1] * MIRROR_SIGNS


def cut(array: np.ndarray, start: np.ndarray, size: int | np.ndarray, fill: int = 0) -> np.ndarray:
    """`size` rows and columns from `start`, with `fill` wherever they lie outside the array."""
    window = np.full((*np.broadcast_to(size, 2), array.shape[2]), fill, array.dtype)
    (top, left), (bottom, right) = np.maximum(start, 0), np.maximum(start + size, 0)
    part = array[top:bottom, left:right]
    window[top - start[0] :, left - start[1] :][: part.shape[0], : part.shape[1]] = part
    return window


@njit(cache=True, fastmath=True)
def _add_occupancy(cells: np.ndarray, points: np.ndarray, depth: np.ndarray, area_at_1m: float) -> None:
    """Shares each point among its eight neighbours, which keeps positions finer than a cell."""
    rows, columns, _ = cells.shape
    for v in range(depth.shape[0]):
        for u in range(depth.shape[1]):
            x = points[v, u, 0] / CELL - 0.5
            y = points[v, u, 1] / CELL - 0.5
            height = points[v, u, 2]
            # Slices are 10 cm apart up to 1.5 m, and 35 cm above.
            z = max(height, 0) / 0.1 if height < 1.5 else 15 + (height - 1.5) / 0.35
            if not (0 < depth[v, u] < RANGE and 0 <= x < columns - 1 and 0 <= y < rows - 1 and z < SLICES - 1):
                continue
            column, row, level = int(x), int(y), int(z)
            area = area_at_1m * depth[v, u] ** 2 * (1.0 if height < 1.5 else 0.3)
            for dy in range(2):
                for dx in range(2):
                    share = area * abs(1 - dy - (y - row)) * abs(1 - dx - (x - column))
                    cells[row + dy, column + dx, level] += share * (1 - (z - level))
                    cells[row + dy, column + dx, level + 1] += share * (z - level)


@njit(cache=True, fastmath=True)
def _add_sight(cells: np.ndarray, depth: np.ndarray, image_from_grid: np.ndarray) -> None:
    """1 where the camera saw through a place, -0.5 where it is hidden, and 0 where the image says nothing."""
    across, down, forward = image_from_grid[0], image_from_grid[1], image_from_grid[2]
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            x = (column + 0.5) * CELL
            y = (row + 0.5) * CELL
            for index, z in enumerate(SIGHT_HEIGHTS):
                distance = forward[0] * x + forward[1] * y + forward[2] * z + forward[3]
                if distance < 0.2:
                    continue
                u = (across[0] * x + across[1] * y + across[2] * z + across[3]) / distance + 0.5
                v = (down[0] * x + down[1] * y + down[2] * z + down[3]) / distance + 0.5
                if 0 <= u < depth.shape[1] and 0 <= v < depth.shape[0] and depth[int(v), int(u)] > 0:
                    cells[row, column, SLICES + index] = min(max((depth[int(v), int(u)] - distance) / 0.2, -0.5), 1)


@njit(cache=True, fastmath=True)
def _add_normals(cells: np.ndarray, points: np.ndarray, normals: np.ndarray, areas: np.ndarray) -> None:
    for index in range(len(points)):
        column = int(np.floor(points[index, 0] / CELL))
        row = int(np.floor(points[index, 1] / CELL))
        height = points[index, 2]
        if not (0 <= column < cells.shape[1] and 0 <= row < cells.shape[0] and 0.08 < height < 1.3):
            continue
        x, y, z = normals[index, 0], normals[index, 1], normals[index, 2]
        if z > 0.8:
            cells[row, column, NORMALS + 6] = max(cells[row, column, NORMALS + 6], height / 1.3)
            continue
        band = NORMALS if height < 0.55 else NORMALS + 2
        cells[row, column, band] += areas[index] * x
        cells[row, column, band + 1] += areas[index] * y
        cos2 = x * x - y * y
        sin2 = 2 * x * y
        cells[row, column, NORMALS + 4] += areas[index] * (cos2 * cos2 - sin2 * sin2)
        cells[row, column, NORMALS + 5] += areas[index] * 2 * cos2 * sin2


@njit(cache=True, fastmath=True)
def _squash(cells: np.ndarray) -> np.ndarray:
    squashed = np.empty(cells.shape, np.int8)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            cell = cells[row, column]
            for channel in range(SLICES):
                cell[channel] /= cell[channel] + 0.25
            for channel in range(NORMALS, NORMALS + 6, 2):
                length = np.sqrt(cell[channel] ** 2 + cell[channel + 1] ** 2) + 2
                cell[channel] /= length
                cell[channel + 1] /= length
            for channel in range(CHANNELS):
                squashed[row, column, channel] = np.rint(127 * cell[channel])
    return squashed
