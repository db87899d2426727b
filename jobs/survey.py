"""What Blender shows of a capture."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..furniture.mesh import Mesh
from ..rgbd.box import Box
from ..rgbd.frame import Frame, Intrinsics, resample, transform
from ..rgbd.result import Result

if TYPE_CHECKING:
    from ..net.fusion.room import Room

# A frame is shown with about this many points. Detection always reads its whole depth image.
_SHOWN_POINTS = 100_000
# Detections from this score up are kept, for the score slider to show.
LOWEST_SCORE = 0.1


@dataclass(frozen=True)
class Survey:
    """A frame, a walk-through or a scan, in the levelled world of `result`.

    points: (N, 3). colors: (N, 3) uint8 sRGB. spacing: the gap between neighbouring points, for all or for each.
    shape: the rows and columns that `intrinsics` is for. path: (K, 4, 4), a sequence's world_from_camera.
    images: image files by title.
    facts: how the capture was read, as rows of a label and a text. warnings: what was assumed or left out.
    """

    name: str
    points: np.ndarray
    colors: np.ndarray | None
    result: Result
    intrinsics: Intrinsics | None = None
    shape: tuple[int, ...] | None = None
    path: np.ndarray | None = None
    spacing: np.ndarray | float = 0.03
    frame: Frame | None = None
    images: dict[str, bytes] = field(default_factory=dict)
    facts: tuple[tuple[str, str], ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Findings:
    """Detections, and what Blender needs to show them.

    models: those from the user's library, by class and style. extra: the result's further keys, such as its shell.
    heat_maps: image files by what they show, where the pipeline makes them.
    """

    boxes: tuple[Box, ...]
    min_score: float = 0.0
    classes: tuple[str, ...] = ()
    models: dict[tuple[str, str], Mesh] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)
    wall_yaw: float = 0.0
    heat_maps: dict[str, bytes] = field(default_factory=dict)


def survey_frame(frame: Frame, result: Result) -> Survey:
    step = max(1, int(np.ceil(np.sqrt(frame.depth.size / _SHOWN_POINTS))))
    depth, intrinsics = frame.strided(step)
    seen = depth > 0
    points = transform(result.world_from_camera, intrinsics.unproject(depth)[seen])
    colors = None if frame.color is None else resample(frame.color, frame.depth.shape)[::step, ::step][seen]
    spacing = depth[seen] / intrinsics.fx
    return Survey(frame.name, points, colors, result, frame.intrinsics, frame.depth.shape, None, spacing, frame)


def survey_room(name: str, room: "Room") -> Survey:
    return Survey(name, room.points, room.colors, room.result, room.intrinsics, room.shape, room.path, room.spacing)
