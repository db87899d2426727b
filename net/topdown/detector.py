"""Detection with the top-down network."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...rgbd.box import Box
from ...rgbd.frame import Frame, inverse
from ...rgbd.levelling import level_surface, sample_surface
from ...rgbd.overlap import as_box
from ...rgbd.result import Result
from ..colour.evidence import class_probabilities, label_probabilities, pooled, rescored
from ..detector import Detector, Overview
from ..model import NETWORK_FILE, ModelInfo
from ..rectangles import projected_rectangles, rectangle_ious
from ..runtime import Network, open_network
from .coding import Candidates
from .grid import encode
from .overview import TopDownOverview
from .proposals import propose, scored_boxes

# world_from_camera, world_from_grid, and the candidates in the grid.
_Found = tuple[np.ndarray, np.ndarray, Candidates]


class TopDownDetector(Detector):
    def __init__(self, info: ModelInfo, network: Network) -> None:
        super().__init__(info)
        self.network = network
        self.uses_color = info.options["colour"]
        self._last: tuple[weakref.ref[Frame], _Found] | None = None

    def detect(
        self,
        frame: Frame,
        min_score: float | None = None,
        fast: bool = False,
        world_from_camera: np.ndarray | None = None,
    ) -> Result:
        as_for_rectangles = not fast and world_from_camera is None
        world_from_camera, world_from_grid, found = answer = self._candidates(frame, fast, world_from_camera)
        self._last = (weakref.ref(frame), answer) if as_for_rectangles else None
        boxes = scored_boxes(found, self.classes, self.min_score if min_score is None else min_score)
        return Result(world_from_camera, tuple(box.moved(world_from_grid) for box in boxes))

    def overview(self, wall_yaw: float) -> Overview:
        return TopDownOverview(self.network, self.classes, wall_yaw)

    def answer_rectangles(self, frame: Frame, rectangles: np.ndarray) -> tuple[np.ndarray, Sequence[Box | None]]:
        from ..fit.scene import fit_scene

        # Evaluation asks this of the frame that it has just had detected.
        known = self._last[1] if self._last and self._last[0]() is frame else None
        world_from_camera, world_from_grid, found = known or self._candidates(frame, False, None)
        boxes = [
            as_box(row, self.classes[scores.argmax()], float(scores.max())).moved(world_from_grid)
            for row, scores in zip(found.boxes, found.scores, strict=True)
        ]
        overlaps = rectangle_ious(rectangles, projected_rectangles(boxes, world_from_camera, frame))
        choices = [int(merit.argmax()) if merit.any() else None for merit in overlaps**5 * found.scores.max(1)]
        chosen = sorted({index for index in choices if index is not None})
        fitted = fit_scene(frame, Result(world_from_camera, tuple(boxes[index] for index in chosen))).objects or ()
        return world_from_camera, [None if index is None else fitted[chosen.index(index)] for index in choices]

    def _candidates(self, frame: Frame, fast: bool, world_from_camera: np.ndarray | None) -> _Found:
        surface = sample_surface(frame)
        if world_from_camera is None:
            world_from_camera = level_surface(surface, frame.gravity).world_from_camera
        grid = encode(frame, surface, world_from_camera)
        found = propose(self.network, grid.cells, mirror=not fast)
        if self.uses_color and not fast and frame.color is not None and len(found.boxes):
            probabilities = class_probabilities(
                label_probabilities(frame.color, world_from_camera[2, :3]), self.classes
            )
            seen = pooled(probabilities, grid.points, grid.valid, found.boxes)
            found = replace(found, scores=rescored(found.scores, seen, probabilities))
        return world_from_camera, inverse(grid.grid_from_world), found


def load(folder: Path, info: ModelInfo) -> Detector:
    return TopDownDetector(info, open_network(folder / NETWORK_FILE))
