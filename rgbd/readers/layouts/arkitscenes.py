"""ARKitScenes: <video>_<time>.png files, a .pincam for each, and a world-to-camera trajectory with Z up."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np

from ...frame import inverse
from ..calibration import Calibration
from ..calibration_files import read_calibration
from ..devices import Size
from ..limits import blaming
from ..poses import Z_UP, Pose, nearest, pose_from_quaternion, read_table
from ..units import Unit
from .plain import Layout

_NAME = re.compile(r"\d+_(\d+\.\d+)")


class ArkitScenes(Layout):
    title = "ARKitScenes"
    unit = Unit(1000, "the format's own")
    up = Z_UP

    def matches(self) -> bool:
        return bool(_NAME.fullmatch(self.files[0].stem) and self.find("lowres_wide_intrinsics", "lowres_wide.traj"))

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        # The times in these names may be a millisecond off the depth's.
        times, paths = self._pincams
        match = nearest(times, _time(self.files[index]), 1.0)
        return None if match is None else read_calibration(paths[match], size)

    def pose(self, index: int) -> Pose:
        # Raw downloads have depth at 60 Hz and poses at 10 Hz. The frames between take the nearest one.
        row = nearest(self._track[:, 0], _time(self.files[index]), 0.055)
        if row is None:
            return None
        with blaming(self.root / "lowres_wide.traj"):
            axis_angle, shift = self._track[row, 1:4], self._track[row, 4:]
            half = np.linalg.norm(axis_angle) / 2
            pose = pose_from_quaternion(shift, [*axis_angle * np.sinc(half / np.pi) / 2, np.cos(half)])
            return None if pose is None else inverse(pose)

    @cached_property
    def _pincams(self) -> tuple[np.ndarray, list[Path]]:
        paths = [path for path in self.beside("lowres_wide_intrinsics") if _NAME.fullmatch(path.stem)]
        return np.array([_time(path) for path in paths]), paths

    @cached_property
    def _track(self) -> np.ndarray:
        path = self.find("lowres_wide.traj")
        return read_table(path, 7) if path else np.empty((0, 7))


def _time(path: Path) -> float:
    name = _NAME.fullmatch(path.stem)
    return float(name[1]) if name else np.nan
