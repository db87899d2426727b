"""Detection in all the views of a room at once."""

import numpy as np

from ...rgbd.box import Box, upright_pose
from ...rgbd.frame import Frame
from ...rgbd.levelling import sample_surface
from ..detector import Overview
from ..runtime import Network
from .grid import CELL, SIZE_STEP, encode
from .mosaic import Patch, as_patch, extent, joined
from .proposals import propose, scored_boxes

# A walk through a building is read in squares of 12 m, each with 2 m of its neighbours around it.
_TILE, _BORDER = 24 * SIZE_STEP, 4 * SIZE_STEP
_MOST_CELLS = 1500


class TopDownOverview(Overview):
    def __init__(self, network: Network, classes: tuple[str, ...], wall_yaw: float) -> None:
        self.network, self.classes, self.wall_yaw = network, classes, wall_yaw
        self.patches: list[Patch] = []

    def add(self, frame: Frame, world_from_camera: np.ndarray) -> None:
        grid = encode(frame, sample_surface(frame), world_from_camera, self.wall_yaw)
        self.patches.append(as_patch(grid, world_from_camera))

    def boxes(self, min_score: float) -> list[Box]:
        if not self.patches:
            return []
        first, size = extent(self.patches)
        tiles = {
            (row, column)
            for patch in self.patches
            for low, high in [(patch.corner - first, patch.corner - first + patch.cells.shape[:2] - 1)]
            for row in range(low[0] // _TILE, high[0] // _TILE + 1)
            for column in range(low[1] // _TILE, high[1] // _TILE + 1)
        }
        boxes = []
        for tile in np.array(sorted(tiles)):
            start, end = np.maximum(tile * _TILE - _BORDER, 0), np.minimum((tile + 1) * _TILE + _BORDER, size)
            found = propose(self.network, joined(self.patches, first + start, end - start), most_cells=_MOST_CELLS)
            x, y = (first + start)[::-1] * CELL
            world_from_grid = upright_pose(self.wall_yaw) @ upright_pose(0, (x, y, 0))
            for box in scored_boxes(found, self.classes, min_score):
                middle = np.clip(start + np.array(box.center[1::-1]) / CELL, 0, size - 1)
                if (middle // _TILE == tile).all():
                    boxes.append(box.moved(world_from_grid))
        return sorted(boxes, key=lambda box: -(box.score or 0))
