"""Worker tasks on whole rooms: walk-throughs, and scanned meshes and clouds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..furniture.library import Library
from ..net.detector import Detector, load_detector
from ..net.fusion.room import Progress, Room, detect_room
from ..net.fusion.scanned import detect_scanned
from ..rgbd.frame import inverse
from ..rgbd.readers.capture import Capture
from ..rgbd.readers.options import ReadOptions
from ..rgbd.readers.scans import Scanned
from ..rgbd.readers.source import open_source
from .sources import Sources, used_models
from .survey import LOWEST_SCORE, Findings, Survey


def fuse(
    source: Capture | Scanned,
    name: str,
    options: ReadOptions,
    detector: Detector | None,
    progress: Progress,
    **settings: Any,
) -> Room:
    """`settings` are those that `detect_room` and `detect_scanned` share."""
    settings["min_score"] = LOWEST_SCORE
    if isinstance(source, Capture):
        return detect_room(source, detector, progress, **settings)
    settings |= {"colors": source.colors, "gravity": options.gravity, "name": name}
    return detect_scanned(source.vertices, source.faces, detector, progress, **settings)


def detect_file(
    path: Path,
    options: ReadOptions,
    align_walls: bool,
    model: Path | None,
    fast: bool,
    sources: Sources,
    progress: Progress,
) -> Findings:
    """With the options of its import, a room comes out in the same world again."""
    detector, library, source = load_detector(model), sources.open(), open_source(path, options)
    room = fuse(source, str(path), options, detector, progress, align_walls=align_walls, fast=fast, library=library)
    return _findings(room, detector, library)


def detect_selected(
    name: str,
    vertices: np.ndarray,
    faces: np.ndarray | None,
    model: Path | None,
    fast: bool,
    sources: Sources,
    progress: Progress,
) -> tuple[Survey, Findings, np.ndarray]:
    """A survey without points, the furniture, and where their levelled world lies in the scene."""
    detector, library = load_detector(model), sources.open()
    room = fuse(Scanned(vertices, faces, None, {}), name, ReadOptions(), detector, progress, fast=fast, library=library)
    survey = Survey(f"{name} Furniture", np.empty((0, 3)), None, replace(room.result, objects=()))
    return survey, _findings(room, detector, library), inverse(room.result.world_from_camera)


def _findings(room: Room, detector: Detector, library: Library) -> Findings:
    boxes = room.result.objects or ()
    return Findings(boxes, detector.min_score, detector.classes, used_models(boxes, library))
