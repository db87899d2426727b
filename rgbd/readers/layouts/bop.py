"""BOP scenes: scene_camera.json has each image's intrinsics, depth scale and perhaps its pose, in millimetres."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..calibration import Calibration
from ..calibration_files import camera_from
from ..devices import Size
from ..documents import read_document
from ..limits import RefusalError, blaming
from ..poses import Pose, pose_from_matrix
from .plain import Layout


class Bop(Layout):
    title = "BOP"

    def matches(self) -> bool:
        return self._path.is_file() and self.files[0].stem.isdecimal()

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        with blaming(self._path):
            camera = camera_from(self._entry(index))
            if camera is None:
                raise RefusalError(f"has no cam_K for image {self.name(index)}")
            # cam_K is for the image itself, however narrow its view, unless somebody has resized that.
            return replace(camera, source=self._path.name, size=size if camera.is_centred(size) else None)

    def pose(self, index: int) -> Pose:
        with blaming(self._path):
            entry = self._entry(index)
            if "camrw2c" not in entry:
                return None
            pose = pose_from_matrix(np.c_[np.reshape(entry["camrw2c"], (3, 3)), np.ravel(entry["camtw2c"]) / 1000])
            return None if pose is None else np.linalg.inv(pose)

    def _entry(self, index: int) -> dict[str, Any]:
        return self._entries_by_id.get(self.name(index).lstrip("0"), {})

    @property
    def _path(self) -> Path:
        return self.root / "scene_camera.json"

    @cached_property
    def _entries_by_id(self) -> dict[str, Any]:
        return {key.lstrip("0"): entry for key, entry in read_document(self._path).items()}
