"""A sequence with poses becomes one room."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...furniture.library import Library
from ...rgbd.box import Box
from ...rgbd.errors import InputError
from ...rgbd.frame import Frame, Intrinsics, resample, transform
from ...rgbd.readers.capture import Capture
from ...rgbd.result import Result
from ..detector import Detector
from .cloud import ThinCloud
from .objects import Sightings, View, fuse_objects
from .walk import Walk, level_walk

Progress = Callable[[int, int], None]

_CLOUD_RANGE = 6.0
_CLOUD_SIDE = 320


@dataclass(frozen=True)
class Room:
    """Everything is in one world with Z up and the floor at 0.

    result: its `world_from_camera` is the first camera's, or for a scan the move from the scan's own axes.
    points: (N, 3) about `spacing` apart. colors: (N, 3) uint8.
    path: (K, 4, 4), `world_from_camera` of each frame with a pose, whose image has `intrinsics` and `shape`.
    skipped: a line for each key frame that could not be read.
    """

    result: Result
    points: np.ndarray
    colors: np.ndarray | None
    spacing: float
    path: np.ndarray | None = None
    intrinsics: Intrinsics | None = None
    shape: tuple[int, ...] | None = None
    skipped: tuple[str, ...] = ()


def detect_room(
    capture: Capture,
    detector: Detector | None,
    progress: Progress | None = None,
    *,
    min_score: float | None = None,
    fast: bool = False,
    align_walls: bool = False,
    library: Library | None = None,
    walk: Walk | None = None,
    known: Sightings | None = None,
) -> Room:
    """Without a detector the room has its cloud and camera path, and no objects.

    A `walk` saves levelling again, and what is `known` of its key frames saves detecting in them again.
    """
    walk = walk or level_walk(capture, align_walls)
    cloud, skipped, cameras = ThinCloud(), [], []

    def view(index: int) -> View:
        pose = walk.poses[index]
        assert pose is not None
        return capture[index], pose

    def views() -> Iterator[tuple[int, View]]:
        for done, index in enumerate(walk.keys):
            if progress:
                progress(done, len(walk.keys))
            try:
                frame, pose = view(index)
            except InputError as error:
                skipped.append(str(error))
                continue
            cloud.add(*_points(frame, pose))
            cameras.append((frame.intrinsics, frame.depth.shape))
            yield index, (frame, pose)

    objects: tuple[Box, ...] = ()
    if detector:
        objects = fuse_objects(views(), view, walk.wall_yaw, detector, min_score, fast, library, known)
    else:
        deque(views(), maxlen=0)
    if not cameras:
        raise InputError(skipped[0])
    path = np.array([pose for pose in walk.poses if pose is not None])
    extra = {
        "world_from_capture": np.round(walk.world_from_capture, 6).tolist(),
        "key_frames": [capture.names[index] for index in walk.keys],
    }
    points, colors = cloud.thinned()
    result = Result(path[0], objects, extra)
    return Room(result, points, colors, cloud.spacing, path, *cameras[0], tuple(skipped))


def _points(frame: Frame, world_from_camera: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    step = max(1, round(max(frame.depth.shape) / _CLOUD_SIDE))
    depth, camera = frame.strided(step)
    near = (depth > 0) & (depth < _CLOUD_RANGE)
    points = transform(world_from_camera, camera.unproject(depth)[near])
    return points, None if frame.color is None else resample(frame.color, depth.shape)[near]
