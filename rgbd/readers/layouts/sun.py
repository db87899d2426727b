"""SUN RGB-D scenes and SUN3D sequences: image/, depth/, intrinsics.txt and extrinsics/.

Redwood's object scans are named like SUN3D's. The rotated bits are recognised from the values, because copies
are often converted to plain millimetres.
"""

import re
from functools import cached_property
from pathlib import Path

import numpy as np

from ..poses import Pose, nearest, read_trajectory
from .plain import Layout

_SEQUENCE_NAME = re.compile(r"(\d+)-(\d+)")  # the frame's number, and its time in microseconds


class Sun(Layout):
    title = "SUN RGB-D, SUN3D or a Redwood scan"

    def matches(self) -> bool:
        timed = _SEQUENCE_NAME.fullmatch(self.files[0].stem)
        scene = self.find("image") and self.find("intrinsics.txt") and self.find("scene.txt", "extrinsics")
        return bool(scene or (timed and len(timed[2]) >= 10))

    def color_file(self, index: int) -> Path | None:
        match = self._picture_index(index)
        return super().color_file(index) if match is None else self._images[match]

    def pose(self, index: int) -> Pose:
        match = self._picture_index(index)
        # A scene's one matrix is a tilt, not a pose. A sequence has one for each picture.
        if match is None or len(self._extrinsics) < 2:
            return None
        name = _SEQUENCE_NAME.fullmatch(self._images[match].stem)
        row = match if len(self._extrinsics) == len(self._images) or not name else int(name[1]) - 1
        return self._extrinsics[row] if 0 <= row < len(self._extrinsics) else None

    def _picture_index(self, index: int) -> int | None:
        if len(self._images) == 1 and len(self._siblings) == 1:
            return 0
        return nearest(self._times, _seconds(self.files[index]))

    @cached_property
    def _images(self) -> list[Path]:
        return [path for path in self.beside("image|rgb") if path.suffix.lower() == ".jpg"]

    @cached_property
    def _times(self) -> np.ndarray:
        return np.array([_seconds(path) for path in self._images])

    @cached_property
    def _extrinsics(self) -> list[Pose]:
        versions = [path for path in self.beside("extrinsics") if path.suffix == ".txt"]
        return read_trajectory(versions[-1]).poses if versions and _SEQUENCE_NAME.fullmatch(self.files[0].stem) else []


def _seconds(path: Path) -> float:
    name = _SEQUENCE_NAME.fullmatch(path.stem)
    return int(name[2]) / 1e6 if name else np.nan
