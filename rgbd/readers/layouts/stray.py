"""Stray Scanner: depth/, confidence/, camera_matrix.csv, odometry.csv and rgb.mp4."""

from functools import cached_property
from importlib.util import find_spec

from ...frame import Intrinsics
from ..calibration import Calibration
from ..devices import Size
from ..limits import blaming
from ..poses import Y_UP, Pose, pose_from_quaternion
from ..text import cells, number, read_text
from ..units import Unit
from ..video import Video
from .plain import Layout, Picture


class StrayScanner(Layout):
    title = "Stray Scanner"
    unit = Unit(1000, "the format's own")
    up = Y_UP

    def matches(self) -> bool:
        return bool(self.find("odometry.csv") and self.find("camera_matrix.csv") and self.files[0].stem.isdecimal())

    def color(self, index: int) -> Picture | None:
        return self._video.picture(int(self.name(index))) if self._video else super().color(index)

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        row = self._odometry.get(int(self.name(index)), [])
        if len(row) >= 13:  # newer exports follow the autofocus
            return Calibration(Intrinsics(*row[9:13]), "odometry.csv")
        return super().calibration(index, size, color_size)

    def pose(self, index: int) -> Pose:
        # The app has already turned ARKit's camera axes into ours.
        row = self._odometry.get(int(self.name(index)))
        with blaming(self.root / "odometry.csv"):
            return pose_from_quaternion(row[2:5], row[5:9]) if row else None

    @cached_property
    def _odometry(self) -> dict[int, list[float]]:
        path = self.find("odometry.csv")
        assert path
        with blaming(path):
            lines = (cells(line)[:13] for line in read_text(path).splitlines())
            # A header, or a line that was cut off, gives no frame a pose.
            rows = [[float(cell) for cell in line] for line in lines if len(line) > 8 and number(line[8]) is not None]
            return {int(row[1]): row for row in rows}

    @cached_property
    def _video(self) -> Video | None:
        path = self.find("rgb.mp4")
        if path and not find_spec("av"):
            self.notes.append("rgb.mp4 is not used: colour from video needs pip install 'semantic-pose[video]'")
            return None
        return Video(path) if path else None
