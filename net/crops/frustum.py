"""The crop of an image rectangle: what the camera sees in and around it, in metres above the floor."""

import numpy as np
from numba import njit

from ...rgbd.box import Box, upright_pose, vector
from ...rgbd.frame import Frame
from ...rgbd.normals import surface_normals
from .crop import Layout

FRUSTUM = Layout(
    "frustum",
    side=48,
    cell_signs=(1, 1, 1, 1, 1, -1, -1, 1, 1, 1),
    fact_signs=(-1,) * 3 + (1,) * 16,
    number_signs=(-1, 1, 1, 1, 1, 1, -1, 1, -1),
)
_WORKING_WIDTH = 300
# The outer cells spread over this many radians, so that even a sliver at the image's edge comes with its surroundings.
_AROUND = 0.25 * (np.arange(1, 7) / 6) ** 1.7
_RING = len(_AROUND)


def is_upright(world_from_camera: np.ndarray) -> bool:
    """The network takes a rectangle's lower edge for the object's foot, which a rolled or steep camera belies."""
    roll, down, _ = world_from_camera[2, :3]
    return bool(abs(roll) < 0.3 and down < -0.55)


def box_numbers(box: Box) -> np.ndarray:
    """What the network says of a box in a crop's axes. An unknown front is NaN."""
    width, depth, height = np.log(box.size)
    front = [np.cos(box.yaw), np.sin(box.yaw)] if box.front_known else [np.nan] * 2
    long_side = (width - depth) * np.array([np.cos(2 * box.yaw), np.sin(2 * box.yaw)])
    return np.array([*2 * np.array(box.center), 3 * height, width + depth, *front, *long_side])


def box_from_numbers(numbers: np.ndarray) -> Box:
    height, area, cos, sin = numbers[3:7]
    yaw = float(np.arctan2(sin, cos))
    stretch = numbers[7:] @ [np.cos(2 * yaw), np.sin(2 * yaw)]
    size = np.exp(np.clip([(area + stretch) / 2, (area - stretch) / 2, height / 3], -3, 2))
    return Box("", vector(numbers[:3] / 2), vector(size), yaw)


class Frustums:
    """Cuts crops from one frame, whose `world_from_camera` has Z up and the floor at 0."""

    def __init__(self, frame: Frame, world_from_camera: np.ndarray) -> None:
        self.step = max(1, round(max(frame.depth.shape) / _WORKING_WIDTH))
        self.last_pixel = np.array(frame.depth.shape[::-1]) - 1
        self.depth, self.camera = frame.strided(self.step)
        self.normals = surface_normals(self.depth, self.camera)
        self.world_from_camera = world_from_camera

    def cut(self, rectangle: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The crop, its points (side, side, 3), and the `world_from_crop` of those.

        A crop's origin is on the floor below its middle point, and its Y axis points away from the camera.
        """
        left, top, right, bottom = rectangle / self.step
        across, down = (left + right) / 2, (top + bottom) / 2
        pixels = [[across, down, 1], [across, top, 1], [across, bottom, 1]]
        rays = pixels @ (self.world_from_camera[:3, :3] @ self.camera.inverse_matrix).T
        heading = np.arctan2(-rays[0, 0], rays[0, 1])
        axes_from_camera = upright_pose(-heading)[:3, :3] @ self.world_from_camera[:3, :3]
        height = self.world_from_camera[2, 3]
        rise, fall = (rays[1:, 2] / np.hypot(*rays[1:, :2].T).clip(0.3)).tolist()
        # Where the object begins, if it stands on the floor and the image does not cut it off.
        foot = np.clip(height / max(-fall, 1e-3), 0.3, 10)

        crop = FRUSTUM.blank(1)[0]
        columns, rows = _spread(left, right, self.camera.fx), _spread(top, bottom, self.camera.fy)
        rays_across, rays_down = (columns - self.camera.cx) / self.camera.fx, (rows - self.camera.cy) / self.camera.fy
        points, middle = _fill(
            FRUSTUM.cells(crop), self.depth, self.normals, columns, rows, rays_across, rays_down, axes_from_camera,
            height, foot,
        )  # fmt: skip
        width, tall = (right - left + 1) / self.camera.fx, (bottom - top + 1) / self.camera.fy
        cut_left, cut_top = (rectangle[:2] < 1).tolist()
        cut_right, cut_bottom = (rectangle[2:] > self.last_pixel - 1).tolist()
        roll, _, pitch = self.world_from_camera[2, :3]
        FRUSTUM.facts(crop)[:] = (
            *(10 * roll, 3 * (across - self.camera.cx) / self.camera.fx, cut_right - cut_left),
            *(cut_right + cut_left, cut_top, cut_bottom, 3 * pitch, 3 * (height - 1.3), 3 * rise, 3 * fall + 1),
            *np.log([3 * width, 3 * tall, middle / 3, foot / 3, width * middle, width * foot]),
            *(2 * np.clip([height + rise * middle - 1, height + rise * foot - 1, height + fall * middle], -2, 2)),
        )
        below_camera = upright_pose(heading, (*self.world_from_camera[:2, 3], 0))
        return crop, points, below_camera @ upright_pose(0, (0, middle, 0))


def _spread(low: float, high: float, focal: float) -> np.ndarray:
    inner = FRUSTUM.side - 2 * _RING
    within = low + (high - low) * (np.arange(inner) + 0.5) / inner
    return np.concatenate([low - focal * _AROUND[::-1], within, high + focal * _AROUND])


@njit(cache=True, fastmath=True)
def _fill(
    cells: np.ndarray,
    depth: np.ndarray,
    normals: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    rays_across: np.ndarray,
    rays_down: np.ndarray,
    turn: np.ndarray,
    height: float,
    foot: float,
) -> tuple[np.ndarray, float]:
    """Also returns the points, which lie far below the floor where there is none, and their median distance.

    Channels: 1 for a reading or -1 outside the image; height; nearness to the floor; distance beyond the foot and
    beyond the median; distance to the right; the normal; and 1 inside the rectangle.
    """
    side = len(rows)
    points = np.full((side, side, 3), -99.0)
    distances = [foot]
    for row, column in np.ndindex(side, side):
        cell, v, u = cells[row, column], round(rows[row]), round(columns[column])
        cell[9] = min(row, column) >= _RING and max(row, column) < side - _RING
        if not (0 <= v < depth.shape[0] and 0 <= u < depth.shape[1]):
            cell[0] = -1
        elif depth[v, u] > 0:
            cell[0] = 1
            for axis in range(3):
                x, y, z = turn[axis, 0], turn[axis, 1], turn[axis, 2]
                points[row, column, axis] = depth[v, u] * (x * rays_across[column] + y * rays_down[row] + z)
                cell[6 + axis] = x * normals[v, u, 0] + y * normals[v, u, 1] + z * normals[v, u, 2]
            points[row, column, 2] += height
            if cell[9] and points[row, column, 2] > 0.1:
                distances.append(points[row, column, 1])
    middle = min(max(np.median(np.array(distances)), 0.3), 10)
    for row, column in np.ndindex(side, side):
        cell, point = cells[row, column], points[row, column]
        if cell[0] > 0:
            cell[1] = min(max(2.5 * (point[2] - 0.6), -2), 3)
            cell[2] = 1 / (1 + (point[2] / 0.06) ** 2)
            cell[3] = 2 * (point[1] - foot) / (1 + abs(point[1] - foot))
            point[1] -= middle
            cell[4] = 2 * point[1] / (0.6 + abs(point[1]))
            cell[5] = 2 * point[0] / (1 + abs(point[0]))
    return points, middle
