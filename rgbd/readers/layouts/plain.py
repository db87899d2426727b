"""Depth files with colour, calibration and poses found by their names. Other layouts override what differs."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..calibration import Calibration
from ..calibration_files import camera_from, read_calibration, stated_scale
from ..calibration_search import CALIBRATION_SUFFIXES, camera_if_any, find_calibration
from ..devices import Size
from ..images import read_color, read_confidence, read_depth
from ..limits import RefusalError, blaming
from ..names import (
    PICTURE_SUFFIXES,
    by_frame,
    calibration_key,
    capture_root,
    color_folders,
    depth_files,
    frame_key,
    is_other_image,
    listing,
)
from ..poses import Pose, read_pose, read_trajectory
from ..sidecars import npz_picture, npz_values, unit_beside
from ..text import read_json
from ..trajectories import find_trajectory, match_frames
from ..units import Unit

Picture = tuple[np.ndarray, Size]

_NAMED_AS_CAMERA = re.compile("intrinsic|calib|camera", re.IGNORECASE)
_UNPAIRED = "a frame has no picture named like it, and is detected from depth alone"


class Layout:
    """Frames are numbered as `files` is. Nothing is decoded before it is asked for."""

    title = "depth images"
    # The format's own unit, or the convention to check. None leaves it to the number type.
    unit: Unit | None = None
    # Up in the poses' world, where the format makes that gravity's.
    up: np.ndarray | None = None
    # Why the colour pictures do not line up with the depth, where they do not.
    unregistered: str | None = None

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        folder = files[0].absolute().parent
        # The folders above "../b" are not those that its spelling passes through.
        self.folder = folder.resolve() if ".." in folder.parts else folder
        self.root = capture_root(self.folder)
        self.notes: list[str] = []
        self._shared: dict[tuple[Size, Size | None], Calibration | None] = {}

    def matches(self) -> bool:
        return True

    def name(self, index: int) -> str:
        return self.files[index].stem

    def depth(self, index: int) -> np.ndarray:
        return read_depth(self.files[index])

    def color_file(self, index: int) -> Path | None:
        return self._pictures.get(frame_key(self.files[index]))

    def color(self, index: int) -> Picture | None:
        path = self.color_file(index)
        if path is None and (pixels := npz_picture(self.files[index])) is not None:
            return pixels, (pixels.shape[1], pixels.shape[0])
        if path is None and self._pictures and _UNPAIRED not in self.notes:
            self.notes.append(_UNPAIRED)
        return read_color(path, path) if path else None

    def confidence(self, index: int) -> np.ndarray | None:
        """0 marks readings that the device itself does not trust."""
        path = self._confidences.get(frame_key(self.files[index]))
        return read_confidence(path) if path else None

    def calibration(self, index: int, size: Size, color_size: Size | None) -> Calibration | None:
        file = self.files[index]
        if camera := camera_from(npz_values(file)):
            return replace(camera, source=f"inside {file.name}")
        for path in self._calibrations.get(frame_key(file), []):
            if _NAMED_AS_CAMERA.search(path.stem) or path.suffix == ".pincam":
                return read_calibration(path, size, color_size)
            if camera := camera_if_any(path, size, color_size):
                return camera
        if (size, color_size) not in self._shared:
            taken = {path for paths in self._calibrations.values() for path in paths}
            self._shared[size, color_size] = find_calibration(self.folder, self.root, size, color_size, taken)
        if self._shared[size, color_size] is None and (other := self._any_frames_camera):
            raise RefusalError(f"has no calibration, and {other.name} is another frame's; give one with --intrinsics")
        return self._shared[size, color_size]

    def stated_unit(self, index: int) -> Unit | None:
        """A depth scale that is not in the calibration."""
        scale = stated_scale(npz_values(self.files[index]))
        return Unit(scale, f"stated inside {self.files[index].name}") if scale else self._unit_beside

    def pose(self, index: int) -> Pose:
        key = frame_key(self.files[index])
        return read_pose(self._pose_files[key]) if key in self._pose_files else self._trajectory.get(key)

    def beside(self, subfolders: str, word: str | None = None) -> list[Path]:
        """The files in the capture's subfolders of these names, and those among the depth files with this word."""
        folders = [path for path in self._root_entries if re.fullmatch(subfolders, path.name, re.IGNORECASE)]
        near = [path for path in self._entries if word and re.search(word, path.name, re.IGNORECASE)]
        return near + [path for folder in folders for path in listing(folder)]

    def find(self, *names: str) -> Path | None:
        """The first of these that the capture's folder holds, in any letter case."""
        return next((self._present[name] for name in names if name in self._present), None)

    @cached_property
    def _present(self) -> dict[str, Path]:
        return {path.name.lower(): path for path in self._root_entries}

    @cached_property
    def _entries(self) -> list[Path]:
        return listing(self.folder)

    @cached_property
    def _root_entries(self) -> list[Path]:
        """What lies among the depth files comes last, and so wins: kitchen_depth/ may be a whole capture."""
        return self._entries if self.root == self.folder else listing(self.root) + self._entries

    @cached_property
    def _siblings(self) -> list[Path]:
        return depth_files(self.folder)

    @cached_property
    def _pictures(self) -> dict[str, Path]:
        taken = {path.name for path in self._siblings + self.files}
        # A PNG with a depth file's own name is a preview of it.
        taken |= {f"{path.stem}.png" for path in self._siblings}
        near = [path for path in self._entries if path.suffix.lower() in PICTURE_SUFFIXES and path.name not in taken]
        near = [path for path in near if not is_other_image(path) and "depth" not in path.stem.lower()]
        if len(self._siblings) == 1 and len(near) == 1 and not frame_key(near[0]):
            return {frame_key(self._siblings[0]): near[0]}
        return by_frame(near + self.beside(color_folders(self.folder)), PICTURE_SUFFIXES)

    @cached_property
    def _confidences(self) -> dict[str, Path]:
        return by_frame(self.beside("conf(idence)?", "(?<![a-z])conf(idence)?(?![a-z])"), (".png",))

    @cached_property
    def _calibrations(self) -> dict[str, list[Path]]:
        """The files that are named after one frame, and may be its calibration."""
        frames = {frame_key(path) for path in self._siblings + self.files}
        own: dict[str, list[Path]] = {}
        for path in self.beside("intrinsics?|calib(ration)?", "."):
            key = calibration_key(path) if path.suffix.lower() in CALIBRATION_SUFFIXES else ""
            if key and key in frames and path.suffix != ".npy" and not re.search("pose|metadata", path.stem):
                own.setdefault(key, []).append(path)
        return own

    @cached_property
    def _any_frames_camera(self) -> Path | None:
        own = (path for paths in self._calibrations.values() for path in paths)
        return next((path for path in own if _NAMED_AS_CAMERA.search(path.stem)), None)

    @cached_property
    def _unit_beside(self) -> Unit | None:
        return unit_beside(self._entries) or unit_beside(listing(self.root))

    @cached_property
    def _pose_files(self) -> dict[str, Path]:
        return by_frame([path for path in self.beside("poses?", "pose") if path.name != "poses.txt"], (".txt",))

    @cached_property
    def _trajectory(self) -> dict[str, Pose]:
        path = find_trajectory(self.root, self._root_entries)
        if path is None:
            return {}
        try:
            with blaming(path):
                trajectory = read_trajectory(path)
                matched = match_frames(trajectory, self._siblings)
        except InputError as error:
            self.notes.append(f"no poses are used: {error}")
            return {}
        if trajectory.stamps is None and len(matched) < len(trajectory.poses):
            self.notes.append(
                f"the frames take the first {len(matched)} of {path.name}'s {len(trajectory.poses)} poses"
            )
        return matched


def records_have(paths: list[Path], key: str) -> bool:
    """Whether the frames' JSON files hold this key. A damaged one has no say, and is refused with its frame."""
    for path in paths:
        with suppress(InputError):
            return key in read_json(path)
    return bool(paths)
