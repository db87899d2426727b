"""Azure Kinect's calibration.json, whose numbers are fractions of each whole sensor."""

from dataclasses import replace
from typing import Any

from ..frame import Intrinsics
from .calibration import Calibration, distortion_from, rigid_from
from .devices import Size, same_shape
from .limits import RefusalError

# Each depth mode's size: the side of the binned sensor, and the corner of the crop (the SDK's mode table).
_DEPTH_MODES = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90), (512, 512): (512, 0, 0)}
_DEPTH_MODES[1024, 1024] = (1024, 0, 0)


def azure_calibration(information: dict[str, Any], size: Size, color_size: Size | None) -> Calibration:
    """`information` is the file's CalibrationInformation, with lower-case keys."""
    cameras = {camera["location"][-3:].lower(): camera for camera in information["cameras"]}
    depth, color = cameras["nd0"], cameras["pv0"]
    if size not in _DEPTH_MODES:
        # Depth that the SDK has already moved into the colour camera.
        return _color_camera(color, size)
    side, left, top = _DEPTH_MODES[size]
    return replace(
        _camera(depth, (side, side), (left, top), size),
        # A picture of the depth's shape is one that the SDK has moved into the depth camera.
        color=_color_camera(color, color_size) if color_size and not same_shape(color_size, size) else None,
        color_from_depth=rigid_from(color["rt"]["rotation"], color["rt"]["translation"]),
    )


def _color_camera(camera: dict[str, Any], size: Size) -> Calibration:
    if not (same_shape(size, (4, 3)) or same_shape(size, (16, 9))):
        raise RefusalError(f"an Azure Kinect has no {size[0]}x{size[1]} mode")
    height = size[0] * 3 / 4
    return _camera(camera, (size[0], height), (0, (height - size[1]) / 2), size)


def _camera(camera: dict[str, Any], sensor: tuple[float, float], crop: tuple[float, float], size: Size) -> Calibration:
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = map(float, camera["intrinsics"]["modelparameters"][:14])
    width, height = sensor
    intrinsics = Intrinsics(fx * width, fy * height, cx * width - crop[0] - 0.5, cy * height - crop[1] - 0.5)
    return Calibration(intrinsics, size=size, distortion=distortion_from([k1, k2, p1, p2, k3, k4, k5, k6]))
