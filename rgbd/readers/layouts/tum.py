"""TUM RGB-D: files named by their own times, 5000 units a metre, and groundtruth.txt."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np

from ...frame import Intrinsics
from ..calibration import Calibration
from ..devices import Size
from ..limits import blaming
from ..names import PICTURE_SUFFIXES, color_folders
from ..poses import Pose, nearest, pose_from_quaternion, read_table
from ..text import read_text
from ..units import Unit
from .plain import Layout

_TIME = re.compile(r"\d+\.\d+")
# A download has no calibration file. These are the data set's published values.
_CAMERAS = {
    "freiburg1": Intrinsics(517.3, 516.5, 318.6, 255.3),
    "freiburg2": Intrinsics(520.9, 521.0, 325.1, 249.7),
    "freiburg3": Intrinsics(535.4, 539.2, 320.1, 247.6),
}


class Tum(Layout):
    title = "TUM RGB-D"

    def matches(self) -> bool:
        listed = self.find("depth.txt", "groundtruth.txt", "associations.txt", "associate.txt")
        if listed or self._camera_name:
            self.unit = Unit.assume(5000, "the TUM RGB-D convention")
        else:
            self.title = "depth images named by time"
        return bool(_TIME.fullmatch(self.files[0].stem) or (listed and self.find("rgb.txt", "associations.txt")))

    def color_file(self, index: int) -> Path | None:
        times, paths = self._timed_pictures
        if not paths or np.isnan(self._time(index)):
            return super().color_file(index)
        match = nearest(times, self._time(index), 0.05)
        return None if match is None else paths[match]

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        found, name = super().calibration(index, size, color_size), self._camera_name
        return found or (Calibration(_CAMERAS[name], f"published for {name}", (640, 480)) if name else None)

    def pose(self, index: int) -> Pose:
        if self._track is None:
            return super().pose(index)
        row = nearest(self._track[:, 0], self._time(index))
        with blaming(self.root / "groundtruth.txt"):
            return None if row is None else pose_from_quaternion(self._track[row, 1:4], self._track[row, 4:])

    def _time(self, index: int) -> float:
        return _time_of(self.files[index], self._depth_times)

    @cached_property
    def _depth_times(self) -> dict[str, float]:
        return self._listed_times("depth.txt", depth=True)

    def _listed_times(self, name: str, depth: bool) -> dict[str, float]:
        """By file name, from one stream's list, or else from that stream's half of the associations."""
        listed = self.find(name, "associations.txt", "associate.txt")
        rows = re.findall(r"(?<!\S)(\d+\.?\d*)[ \t]+(\S+\.[a-zA-Z]+)", read_text(listed)) if listed else []
        if listed != self.find(name):
            rows = [row for row in rows if ("depth" in row[1].lower()) == depth]
        return {Path(file).name: float(time) for time, file in rows}

    @cached_property
    def _camera_name(self) -> str | None:
        listed = self.find("depth.txt", "rgb.txt")
        found = re.search("freiburg[123]", self.root.name + (read_text(listed)[:200] if listed else ""))
        return found[0] if found else None

    @cached_property
    def _timed_pictures(self) -> tuple[np.ndarray, list[Path]]:
        paths = [path for path in self.beside(color_folders(self.folder)) if path.suffix.lower() in PICTURE_SUFFIXES]
        listed = self._listed_times("rgb.txt", depth=False)
        timed = {path: time for path in paths if not np.isnan(time := _time_of(path, listed))}
        return np.array(list(timed.values())), list(timed)

    @cached_property
    def _track(self) -> np.ndarray | None:
        path = self.find("groundtruth.txt")
        return read_table(path, 8) if path else None


def _time_of(path: Path, listed: dict[str, float]) -> float:
    return float(path.stem) if _TIME.fullmatch(path.stem) else listed.get(path.name, np.nan)
