"""One set of objects from many views of a room."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...furniture.library import Library
from ...rgbd.box import Box
from ...rgbd.frame import Frame
from ...rgbd.result import Result
from ..detector import Detector
from .tubes import WEAKEST_LINKED, Tubes

# A frame, and its `world_from_camera` in the room's world.
View = tuple[Frame, np.ndarray]
# By a view's number, its detections down to `WEAKEST_LINKED`, without models.
Sightings = Mapping[int, Result]


def fuse_objects(
    views: Iterable[tuple[int, View]],
    view_again: Callable[[int], View],
    wall_yaw: float,
    detector: Detector,
    min_score: float | None,
    fast: bool,
    library: Library | None,
    known: Sightings | None = None,
) -> tuple[Box, ...]:
    """No frame is kept: unless `fast`, each object's best view is asked for again, by its number, to fit a model."""
    tubes, overview, numbers = Tubes(detector.min_score), detector.overview(wall_yaw), []
    for number, (frame, pose) in views:
        numbers.append(number)
        seen = (known or {}).get(number) or detector.detect(frame, WEAKEST_LINKED, fast, pose)
        tubes.add(frame, pose, seen.objects or ())
        if overview:
            overview.add(frame, pose)
    threshold = detector.min_score if min_score is None else min_score
    found = tubes.objects(threshold, overview)
    boxes = [box for box, _ in found]
    if not fast:
        from ..fit.scene import refit

        sure = [index for index, box in enumerate(boxes) if (box.score or 0) >= detector.min_score]
        # From the floor up, so that a monitor finds its desk in place.
        for index in sorted(sure, key=lambda index: boxes[index].center[2] - boxes[index].size[2] / 2):
            frame, pose = view_again(numbers[found[index][1]])
            near = [boxes[other] for other in sure if other != index and _may_touch(boxes[index], boxes[other])]
            boxes[index] = refit(frame, Result(pose, (boxes[index], *near)), 0, library)
    return tuple(boxes)


def _may_touch(first: Box, second: Box) -> bool:
    reach = (np.hypot(*first.size[:2]) + np.hypot(*second.size[:2])) / 2
    return bool(np.hypot(*np.subtract(first.center, second.center)[:2]) < reach)
