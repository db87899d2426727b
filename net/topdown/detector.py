"""Detection with the top-down network."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from ...furniture.classes import CLASSES
from ...rgbd.box import Box
from ...rgbd.frame import Frame, inverse
from ...rgbd.levelling import level_surface, sample_surface
from ...rgbd.overlap import as_box
from ...rgbd.result import Result
from ..colour.evidence import class_probabilities, label_probabilities, pooled, rescored
from ..crops.crop import Layout
from ..crops.frustum import FRUSTUM
from ..crops.volume import VOLUME
from ..detector import Detector, Overview
from ..model import NETWORK_FILE, ModelInfo
from ..runtime import Network, open_network
from .answers import answer_rectangles
from .coding import Candidates
from .grid import encode
from .overview import TopDownOverview
from .proposals import propose, scored_boxes

# world_from_camera, world_from_grid, and the candidates in the grid.
_Found = tuple[np.ndarray, np.ndarray, Candidates]


class TopDownDetector(Detector):
    def __init__(self, info: ModelInfo, network: Network, folder: Path | None = None) -> None:
        """`folder` may hold crop networks, which are opened when they are first needed."""
        super().__init__(info)
        self.network = network
        self.crop_network = cache(partial(_open_crop_network, folder))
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
        return TopDownOverview(self.network, self.classes, wall_yaw, self.crop_network(VOLUME))

    def answer_rectangles(self, frame: Frame, rectangles: np.ndarray) -> tuple[np.ndarray, Sequence[Box | None]]:
        from ..fit.scene import fit_scene

        # Evaluation asks this of the frame that it has just had detected.
        known = self._last[1] if self._last and self._last[0]() is frame else None
        world_from_camera, world_from_grid, found = known or self._candidates(frame, False, None)
        boxes = [as_box(row, "", None).moved(world_from_grid) for row in found.boxes]
        answers = answer_rectangles(
            frame, world_from_camera, rectangles, boxes, found.scores, self.classes, self.crop_network(FRUSTUM)
        )
        # Two rectangles on one object must not push each other aside.
        fitted = iter(
            fit_scene(frame, Result(world_from_camera, tuple(filter(None, answers))), apart=False).objects or ()
        )
        return world_from_camera, [box and next(fitted) for box in answers]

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


def _open_crop_network(folder: Path | None, layout: Layout) -> Network | None:
    return open_network(folder / layout.file) if folder and (folder / layout.file).exists() else None


def load(folder: Path, info: ModelInfo) -> Detector:
    return TopDownDetector(info, open_network(folder / NETWORK_FILE), folder if info.classes == CLASSES else None)
