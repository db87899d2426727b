"""The `sunrgbd_trainval/` folder that VoteNet and MMDetection3D read, as their MATLAB scripts would leave it.

All is in "upright depth" axes: the origin at the camera, X right, Y forward and Z up.
"""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np
from scipy.io import savemat

from ..box import Box, upright_pose
from ..dataset import Dataset, write_files
from ..errors import InputError
from ..frame import Frame, inverse, resample, transform
from .common import Progress, new_folder, pixel_box, samples

_CAMERA_FROM_DEPTH_AXES = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


def export_sunrgbd(
    dataset: Dataset, out: Path, val_share: float = 0.1, points: int = 50_000, progress: Progress = None
) -> None:
    """Frames are numbered from 1. The last `val_share` of the rooms validate, so that no room is on both sides."""
    if not 0 <= val_share <= 1:
        raise InputError(f"validation share {val_share}: must be from 0 to 1")
    if points < 1:
        raise InputError(f"points {points}: must be 1 or more")
    rooms: dict[object, list[int]] = {}
    with new_folder(out) as folder:
        root = folder / "sunrgbd_trainval"
        for number, sample in enumerate(samples(dataset, progress), 1):
            upright_from_world = _upright_from_world(sample.truth.world_from_camera)
            upright_from_camera = upright_from_world @ sample.truth.world_from_camera
            tilt = upright_from_camera[:3, :3] @ _CAMERA_FROM_DEPTH_AXES
            calibration = _line(tilt.T.flat) + _line(sample.frame.intrinsics.matrix.T.flat)
            labels = "".join(_label(box.moved(upright_from_world), mask) for box, mask in sample.objects).encode()
            files = {
                f"image/{number:06}.jpg": sample.jpeg,
                f"depth/{number:06}.mat": _cloud(sample.frame, upright_from_camera, points),
                f"calib/{number:06}.txt": calibration.encode(),
                f"label/{number:06}.txt": labels,
                f"label_v1/{number:06}.txt": labels,
            }
            write_files(root, files)
            rooms.setdefault(sample.truth.extra.get("room", sample.frame.name), []).append(number)
        groups = list(rooms.values())
        training = len(groups) - int(np.ceil(round(val_share * len(groups), 6)))
        training = max(training, val_share < 1)
        for split, chosen in (("train", groups[:training]), ("val", groups[training:])):
            listing = "".join(f"{number}\n" for group in chosen for number in group)
            write_files(root, {f"{split}_data_idx.txt": listing.encode()})


def _upright_from_world(world_from_camera: np.ndarray) -> np.ndarray:
    forward, down = world_from_camera[:2, 2], world_from_camera[:2, 1]
    # A camera that looks straight down heads for the top of its image.
    x, y = forward if np.hypot(*forward) > 1e-3 else -down
    return inverse(upright_pose(np.arctan2(-x, y), world_from_camera[:3, 3]))


def _label(box: Box, mask: np.ndarray) -> str:
    """Class, image box, centre, half sizes across and along the heading and up, and the heading: where it faces."""
    numbers = (*box.center, *np.divide(box.size, 2), np.sin(box.yaw), -np.cos(box.yaw))
    return " ".join(["_".join(box.label.split()), *map(str, pixel_box(mask) or [0] * 4), _line(numbers)])


def _cloud(frame: Frame, upright_from_camera: np.ndarray, most: int) -> bytes:
    """A MATLAB file whose `instance` is (N, 6) float32: x, y, z, and colour from 0 to 1."""
    assert frame.color is not None
    pixels = np.flatnonzero(frame.depth)
    if len(pixels) > most:
        pixels = np.sort(np.random.default_rng(0).choice(pixels, most, replace=False))
    points = transform(upright_from_camera, frame.intrinsics.unproject(frame.depth).reshape(-1, 3)[pixels])
    colors = resample(frame.color, frame.depth.shape).reshape(-1, 3)[pixels] / np.float32(255)
    file = BytesIO()
    savemat(file, {"instance": np.hstack([points, colors])})
    return file.getvalue()


def _line(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.6f}" for number in numbers) + "\n"
