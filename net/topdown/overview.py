"""Detection in all the views of a room at once."""

from collections.abc import Sequence

import numpy as np

from ...rgbd.box import Box, upright_pose
from ...rgbd.frame import Frame
from ...rgbd.levelling import sample_surface
from ...rgbd.overlap import array_ious, as_box, box_array
from ..crops.opinions import review_boxes
from ..crops.volume import view_points
from ..detector import Opinion, Overview
from ..runtime import Network
from .grid import CELL, SIZE_STEP, encode
from .mosaic import Patch, as_patch, extent, joined
from .proposals import propose

# A walk through a building is read in squares of 12 m, each with 2 m of its neighbours around it.
_TILE, _BORDER = 24 * SIZE_STEP, 4 * SIZE_STEP
_MOST_CELLS = 1500
_WEAKEST, _SAME_PLACE = 0.05, 0.35
# Of the first scores, the first review's and the second's.
_SHARES = 0.15, 0.35, 0.5
_WORTH_A_SECOND_REVIEW = 0.1


class TopDownOverview(Overview):
    """With a `reviewer`, a crop network, each candidate is corrected among the views' points, and judged again."""

    def __init__(
        self, network: Network, classes: tuple[str, ...], wall_yaw: float, reviewer: Network | None = None
    ) -> None:
        self.network, self.classes, self.wall_yaw, self.reviewer = network, classes, wall_yaw, reviewer
        self.patches: list[Patch] = []
        self.clouds: list[np.ndarray] = []

    def add(self, frame: Frame, world_from_camera: np.ndarray) -> None:
        grid = encode(frame, sample_surface(frame), world_from_camera, self.wall_yaw)
        self.patches.append(as_patch(grid, world_from_camera))
        if self.reviewer:
            self.clouds.append(view_points(frame, upright_pose(-self.wall_yaw) @ world_from_camera))

    def opinions(self, hints: Sequence[Box]) -> list[Opinion]:
        if not self.patches:
            return []
        boxes, scores = self._candidates()
        hinted = box_array([box.moved(upright_pose(-self.wall_yaw)) for box in hints])
        hinted_scores = ((array_ious(hinted, boxes) > _SAME_PLACE)[..., None] * scores).max(1, initial=0)
        rows, said = np.vstack([boxes, hinted]), np.vstack([scores, hinted_scores])
        if self.reviewer:
            points = np.concatenate(self.clouds)
            reviews = review_boxes(self.reviewer, points, boxes, scores), review_boxes(self.reviewer, points, hinted)
            rows, reviewed = map(np.vstack, zip(*reviews, strict=True))
            likely, again = np.maximum(said, reviewed).max(1) > _WORTH_A_SECOND_REVIEW, reviewed.copy()
            rows[likely], again[likely] = review_boxes(self.reviewer, points, rows[likely])
            said = np.average([said, reviewed, again], 0, _SHARES)
        return [
            (
                as_box(row, "", None).moved(upright_pose(self.wall_yaw)),
                dict(zip(self.classes, own.tolist(), strict=True)),
            )
            for row, own in zip(rows, said, strict=True)
        ]

    def _candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (N, 7) in the walls' axes, and their scores (N, classes)."""
        first, size = extent(self.patches)
        tiles = {
            (row, column)
            for patch in self.patches
            for low, high in [(patch.corner - first, patch.corner - first + patch.cells.shape[:2] - 1)]
            for row in range(low[0] // _TILE, high[0] // _TILE + 1)
            for column in range(low[1] // _TILE, high[1] // _TILE + 1)
        }
        boxes, scores = [], []
        for tile in np.array(sorted(tiles)):
            start, end = np.maximum(tile * _TILE - _BORDER, 0), np.minimum((tile + 1) * _TILE + _BORDER, size)
            found = propose(self.network, joined(self.patches, first + start, end - start), most_cells=_MOST_CELLS)
            middles = np.clip(start + found.boxes[:, 1::-1] / CELL, 0, size - 1)
            kept = (middles // _TILE == tile).all(1) & (found.scores.max(1) > _WEAKEST)
            boxes.append(found.boxes[kept] + np.pad((first + start)[::-1] * CELL, (0, 5)))
            scores.append(found.scores[kept])
        return np.vstack(boxes), np.vstack(scores)
