"""3D Scanner App's "All Data" export: depth_N.png, conf_N.png, frame_N.json and, for some, frame_N.jpg."""

import re
from pathlib import Path

from ..calibration import Calibration
from ..calibration_files import read_calibration
from ..devices import Size
from ..limits import blaming
from ..poses import Y_UP, Pose, from_arkit, pose_from_matrix
from ..text import read_json
from ..units import Unit
from .plain import Layout, records_have


class ScannerApp(Layout):
    title = "3D Scanner App"
    unit = Unit(1000, "the format's own")
    up = Y_UP

    def matches(self) -> bool:
        named = re.fullmatch(r"depth_\d+\.png", self.files[0].name)
        return bool(named) and records_have(self.beside("", r"^frame_\d+\.json$"), "cameraPoseARFrame")

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        return read_calibration(self._frame_file(index), size)

    def pose(self, index: int) -> Pose:
        path = self._frame_file(index)
        with blaming(path):
            return from_arkit(pose_from_matrix(read_json(path)["cameraPoseARFrame"])) if path.is_file() else None

    def _frame_file(self, index: int) -> Path:
        return self.folder / f"{self.name(index).replace('depth', 'frame')}.json"
