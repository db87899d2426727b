"""Polycam's raw export: keyframes/ with a camera JSON for each depth image."""

from pathlib import Path

from ..calibration import Calibration
from ..calibration_files import read_calibration
from ..devices import Size
from ..limits import blaming
from ..poses import Y_UP, Pose, from_arkit, pose_from_matrix
from ..text import read_json
from ..units import Unit
from .plain import Layout, records_have


class Polycam(Layout):
    title = "Polycam raw"
    unit = Unit(1000, "the format's own")
    up = Y_UP

    def matches(self) -> bool:
        records = [path for path in self.beside("(corrected_)?cameras") if path.suffix == ".json"]
        # Loop closure moves the corrected cameras, so the two sets' poses are never mixed.
        self._posed = "corrected_cameras" if any(path.parent.name != "cameras" for path in records) else "cameras"
        return records_have(records, "t_00")

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        # Corrected intrinsics are for the corrected pictures, which are cropped; the depth is not.
        path = self._camera_file(index, "cameras", "corrected_cameras")
        return read_calibration(path, size) if path else None

    def pose(self, index: int) -> Pose:
        path = self._camera_file(index, self._posed)
        if path is None:
            return None
        with blaming(path):
            camera = read_json(path)
            return from_arkit(pose_from_matrix([camera[f"t_{row}{column}"] for row in "012" for column in "0123"]))

    def _camera_file(self, index: int, *folders: str) -> Path | None:
        paths = (self.root / folder / f"{self.name(index)}.json" for folder in folders)
        return next((path for path in paths if path.is_file()), None)
