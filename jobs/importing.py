"""Worker tasks that read captures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..net.fusion.room import Progress
from ..rgbd.dataset import encode_jpeg
from ..rgbd.errors import InputError
from ..rgbd.levelling import level
from ..rgbd.readers import options as reading
from ..rgbd.readers.capture import Capture
from ..rgbd.readers.options import ReadOptions
from ..rgbd.readers.scans import Scanned
from ..rgbd.readers.source import open_source
from ..rgbd.result import Result
from .fusing import fuse
from .survey import Survey, survey_frame, survey_room


def describe(path: Path, options: ReadOptions) -> list[tuple[str, str]]:
    return reading.describe(open_source(path, options).facts)


def load(
    path: Path, options: ReadOptions, index: int, whole: bool, align_walls: bool, progress: Progress
) -> tuple[Survey, float]:
    """The `whole` room where the capture has one, or else one frame; and the turn that aligning still needs."""
    source = open_source(path, options)
    if isinstance(source, Scanned) or (whole and source.has_poses):
        room = fuse(source, str(path), options, None, progress, align_walls=align_walls)
        return replace(survey_room(path.stem, room), **_told(source, room.skipped)), 0.0
    if index >= len(source):
        raise InputError(f"{path}: has no frame {index}, only 0 to {len(source) - 1}")
    frame = source[index]
    levelled = level(frame)
    survey = survey_frame(frame, Result(levelled.world_from_camera))
    images = {} if frame.color is None else {"Color": encode_jpeg(frame.color)}
    return replace(survey, images=images, **_told(source)), -levelled.wall_yaw if align_walls else 0.0


def _told(source: Capture | Scanned, skipped: tuple[str, ...] = ()) -> dict[str, Any]:
    warnings = source.facts["warnings"] + source.warnings if isinstance(source, Capture) else []
    return {"facts": tuple(reading.describe(source.facts)), "warnings": (*dict.fromkeys(warnings), *skipped)}
