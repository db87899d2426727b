"""Worker tasks that scan a Blender scene."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR

from ..furniture.classes import CLASSES
from ..rgbd.dataset import encode_jpeg, encode_png, frame_names, write_frame
from ..rgbd.errors import InputError
from ..rgbd.frame import inverse
from ..rgbd.levelling import level
from ..rgbd.result import Result
from ..sim.picture import class_color, depth_colors
from ..sim.scan import Scan, prepare, scan
from ..sim.sensors import Sensor
from ..sim.world import World
from .survey import Survey, survey_frame

# An animation in progress: its stage, which is sent again only when it changes, and its frames' names.
_held: dict[str, Any] = {}


def scan_view(
    world: World | None,
    world_from_camera: np.ndarray,
    sensor: Sensor,
    seed: Sequence[int],
    folder: Path | None = None,
    first: bool = True,
    last: bool = True,
) -> tuple[Survey, np.ndarray] | None:
    """Scans `world`, or else the one before. The `last` view returns its survey, and where that lies in the world."""
    if world is not None:
        if not world.things:
            raise InputError("The scene has no visible mesh to scan")
        _held["stage"] = prepare(world, CLASSES)
    stage = _held.pop("stage") if last else _held["stage"]
    if first:
        _held["names"] = free_names(folder, "scan") if folder else iter(["Scan"])
    scanned = scan(stage, world_from_camera, sensor, np.random.default_rng(seed), name=next(_held["names"]))
    if folder:
        write_frame(folder, scanned, scanned.intensity)
    if not last:
        return None
    levelled = level(replace(scanned.frame, gravity=-world_from_camera[2, :3])).world_from_camera
    survey = replace(survey_frame(scanned.frame, Result(levelled)), images=_images(scanned))
    return replace(survey, facts=(("Sensor", sensor.title),)), world_from_camera @ inverse(levelled)


def free_names(folder: Path, stem: str) -> Iterator[str]:
    """Frame names that sort after the others with this stem, so that nothing in the folder is replaced."""
    numbers = (name.removeprefix(f"{stem}_") for name in frame_names(folder) if name.startswith(f"{stem}_"))
    highest = max((int(number) for number in numbers if number.isdecimal()), default=-1)
    return (f"{stem}_{number:06}" for number in count(highest + 1))


def _images(scanned: Scan) -> dict[str, bytes]:
    assert scanned.labels is not None and scanned.instances is not None
    assert scanned.frame.color is not None and scanned.intensity is not None
    classes = [(0, 0, 0), *map(class_color, scanned.label_names[1:])]
    instances = [(0, 0, 0), *(class_color(str(number)) for number in range(scanned.instances.max()))]
    return {
        "Color": encode_jpeg(scanned.frame.color),
        "Depth": _encode_exr(scanned.frame.depth),
        "Depth Preview": encode_jpeg(depth_colors(scanned.frame.depth)),
        "Intensity": encode_png(scanned.intensity),
        "Classes": encode_png(np.array(classes, np.uint8).take(scanned.labels, axis=0)),
        "Instances": encode_png(np.array(instances, np.uint8).take(scanned.instances, axis=0)),
    }


def _encode_exr(depth: np.ndarray) -> bytes:
    """Blender reads a 16-bit PNG as colour, but keeps an EXR's metres."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "depth.exr")
        OpenEXR.File({"compression": OpenEXR.NO_COMPRESSION}, {"Y": np.ascontiguousarray(depth, "f")}).write(str(path))
        return path.read_bytes()
