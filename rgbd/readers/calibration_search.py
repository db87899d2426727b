"""Finds the calibration that lies beside a capture or above it."""

import os
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .calibration import Calibration
from .calibration_files import choose_camera, read_calibration, read_extrinsics
from .devices import Size
from .limits import blaming
from .names import listing

CALIBRATION_SUFFIXES = (".txt", ".csv", ".json", ".yaml", ".yml", ".xml", ".ini", ".pincam", ".npy")
FOLDERS_ABOVE = 2
_NAMED = re.compile(r"intrin|calib|camera|^cam(?![a-z])|^camk|^((depth|colou?r|rgb|ir)_)?k(?![a-z])", re.IGNORECASE)
_OTHER = re.compile(r"pose|extrin|traj|notes|readme|^room$", re.IGNORECASE)
_MAX_UNNAMED = 8
_MAX_UNNAMED_BYTES = 20_000


def find_calibration(
    depth_folder: Path, root: Path, size: Size, color_size: Size | None, taken: Container[Path] = ()
) -> Calibration | None:
    """From the nearest folder that has one, leaving out the files that are `taken` by single frames.

    A file that is named as a calibration and is not one is refused.
    """
    for folder in dict.fromkeys([depth_folder, root, *root.parents[:FOLDERS_ABOVE]]):
        inside = folder in (depth_folder, root)
        entries = listing(folder)
        for entry in entries.copy():
            if re.fullmatch(r"intrinsics?|calib(ration)?s?", entry.name, re.IGNORECASE) and entry.is_dir():
                entries = entries + listing(entry)
        files = [path for path in entries if path.suffix.lower() in CALIBRATION_SUFFIXES]
        files = [path for path in files if not _OTHER.search(path.stem) and path not in taken]
        named = [path for path in files if _is_named(path) or path.parent != folder]
        cameras, failures = {}, {}
        for path in named:
            try:
                camera = read_calibration(path, size, color_size)
                cameras[path.stem] = replace(camera, source=os.path.relpath(path, root))
            except InputError as error:
                failures[path] = error
        # People and calibration tools name files as they please, so the capture's other small files are tried too.
        unnamed = [path for path in files if inside and not cameras and not _is_named(path) and path.suffix != ".npy"]
        for path in unnamed if len(unnamed) <= _MAX_UNNAMED else []:
            if camera_there := camera_if_any(path, size, color_size):
                cameras[path.stem] = camera_there
        for path in named:
            # Another file's camera must not stand in for a damaged one.
            if path in failures and (not cameras or "intrin" in path.stem.lower()):
                raise InputError(f"{failures[path]}; --intrinsics overrides this file")
        if cameras:
            with blaming(folder):
                chosen = choose_camera(cameras, size)
            between = next((path for path in entries if path.stem.lower() == "calib_pose"), None)
            return replace(chosen, color_from_depth=read_extrinsics(between)) if between and chosen.color else chosen
    return None


def _is_named(path: Path) -> bool:
    # camera_depth.npy is an image, and camera_matrix.npy is not.
    return bool(_NAMED.search(path.stem)) and (path.suffix.lower() != ".npy" or path.stat().st_size < 1000)


def camera_if_any(path: Path, size: Size, color_size: Size | None) -> Calibration | None:
    """For a file that may as well be an annotation, a result or a note."""
    with suppress(InputError), blaming(path):
        if path.stat().st_size < _MAX_UNNAMED_BYTES:
            camera = read_calibration(path, size, color_size)
            # Bare numbers count only if they make sense as this image's camera.
            return camera if camera.size or camera.fitted(size, color_size) else None
    return None
