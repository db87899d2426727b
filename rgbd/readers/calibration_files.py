"""Calibration files: bare matrices, named values, and the JSON and YAML of Open3D, ROS, OpenCV, BOP and RealSense."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from .azure_calibration import azure_calibration
from .calibration import Calibration, distortion_from, intrinsics_from, rigid_from
from .devices import Size, same_shape
from .documents import read_document
from .limits import RefusalError, blaming

# Keys are compared in lower case, with letters and digits only.
_MATRIX = (
    *("k", "camk", "cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "cameraintrinsics", "mtx"),
    *("intrinsicmat", "intrinsicsmatrix", "cameraintrinsic"),
)
_SCALARS = (("fx", "flx"), ("fy", "fly"), ("cx", "ppx"), ("cy", "ppy"))
_WIDTH = ("width", "imagewidth", "w", "xres", "resolutionx")
_HEIGHT = ("height", "imageheight", "h", "yres", "resolutiony")
_DISTORTION = ("d", "distortioncoefficients", "distortioncoeffs", "distcoeffs", "coeffs", "dist", "distortion")
_TERMS = ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
_SCALE = ("depthscale", "depthmapfactor", "depthfactor", "depthunits", "depthunit", "pngdepthscale")
_UNITS = {"mm": 1000.0, "millimeter": 1000.0, "millimetre": 1000.0, "cm": 100.0, "m": 1.0, "meter": 1.0, "metre": 1.0}
DEPTH_NAME = re.compile(r"depth|(?<![a-z])ir(?![a-z])|^ir", re.IGNORECASE)
COLOR_NAME = re.compile(r"colou?r|rgb(?!d)", re.IGNORECASE)


def read_calibration(path: Path, size: Size, color_size: Size | None = None) -> Calibration:
    """The camera in a file, not yet fitted. The sizes choose among the modes or cameras that a file may hold."""
    with blaming(path, "not a calibration"):
        return replace(calibration_from(read_document(path), size, color_size), source=path.name)


def calibration_from(document: Any, size: Size, color_size: Size | None = None) -> Calibration:
    if isinstance(document, list):
        if len(document) == 6 and 0 not in document:
            # ARKitScenes' .pincam has the size first. Where it comes last, it is twice the centre before it.
            last = all(abs(document[at] / document[at + 2] - 0.5) < 0.1 for at in (2, 3))
            values = document[4:] + document[:4] if last else document
            return Calibration(intrinsics_from(values[2:]), size=_size(*values[:2]))
        return Calibration(intrinsics_from(document))
    if not isinstance(document, dict):
        raise RefusalError("holds no camera matrix and no fx, fy, cx, cy")
    if "calibrationinformation" in document:
        return azure_calibration(document["calibrationinformation"], size, color_size)
    if camera := camera_from(document):
        return camera
    cameras = {name: camera for name, group in _groups(document).items() if (camera := camera_from(group))}
    if not cameras:
        raise RefusalError("holds no camera matrix and no fx, fy, cx, cy")
    chosen = choose_camera(cameras, size)
    return replace(chosen, units_per_metre=chosen.units_per_metre or stated_scale(document))


def choose_camera(cameras: dict[str, Calibration], size: Size) -> Calibration:
    """The depth image's camera among several named ones, with the colour camera attached if that is another."""
    depth = {name: camera for name, camera in cameras.items() if DEPTH_NAME.search(name)}
    color = next((camera for name, camera in cameras.items() if COLOR_NAME.search(name) and name not in depth), None)
    fitting = {name: camera for name, camera in (depth or cameras).items() if fits(camera, size)}
    if depth and color and (not fitting or color.size == size not in [camera.size for camera in depth.values()]):
        return color  # the depth has been aligned to the colour camera
    exact = {name: camera for name, camera in fitting.items() if camera.size == size}
    left = exact or fitting or depth or cameras
    if len({camera.intrinsics for camera in left.values()}) > 1:
        names = ", ".join(list(left)[:4])
        raise RefusalError(f"has several calibrations that differ ({names}); give one with --intrinsics")
    chosen = next(iter(left.values()))
    return replace(chosen, color=color) if depth and color and color.intrinsics != chosen.intrinsics else chosen


def camera_from(group: dict[str, Any]) -> Calibration | None:
    scalars = [_first(group, names) for names in _SCALARS]
    matrix = next((values for name in _MATRIX if (values := _numbers(group.get(name)))), None)
    if matrix is None and None in scalars:
        return None
    width, height = _first(group, _WIDTH), _first(group, _HEIGHT)
    listed = next((values for name in _DISTORTION if (values := _numbers(group.get(name)))), None)
    terms = next((group[name] for name in _DISTORTION if isinstance(group.get(name), dict)), {}) | group
    distortion = distortion_from(listed or [terms.get(term, 0) for term in _TERMS])
    model = str(_first(group, ("distortionmodel", "model", "cameramodel"))).lower()
    if re.search("equidistant|fisheye|kannala", model):
        raise RefusalError("fisheye lenses are not supported; undistort the images and give their intrinsics")
    return Calibration(
        intrinsics_from(matrix or scalars),
        size=_size(width, height) if width is not None and height is not None else None,
        distortion=distortion,
        units_per_metre=stated_scale(group) or _bare_scale(group),
    )


def read_extrinsics(path: Path) -> tuple[float, ...]:
    """The rotation and translation of an OpenCV stereo calibration from the depth camera to the colour camera."""
    with blaming(path, "not a transform between two cameras"):
        document = read_document(path)
        return rigid_from(_numbers(document["rotation"]), _numbers(document["translation"]))


def fits(camera: Calibration, size: Size) -> bool:
    """Whether the camera's image has about this shape."""
    own = camera.size or (2 * camera.intrinsics.cx, 2 * camera.intrinsics.cy)
    if camera.size:
        return same_shape(camera.size, size)
    return own[1] > 0 and abs(own[0] * size[1] / (own[1] * size[0]) - 1) < 0.2


def stated_scale(group: dict[str, Any]) -> float | None:
    """`depth_scale` is metres a unit to RealSense, millimetres a unit to BOP and units a metre to Open3D."""
    given = _first(group, _SCALE)
    if given is None:
        return None
    if named := _UNITS.get(str(given).lower().removesuffix("s")):
        return named
    scale = float(given)
    if not 1e-6 < scale < 1e6:
        raise RefusalError(f"its depth scale of {scale:g} is absurd")
    return scale if scale >= 100 else 1 / scale if scale <= 0.01 else 1000 / scale


def _bare_scale(camera: dict[str, Any]) -> float | None:
    """Replica's `scale`. A small one would be a zoom."""
    scale = camera.get("scale")
    return scale if isinstance(scale, int | float) and 100 <= scale < 1e6 else None


def _size(width: Any, height: Any) -> Size:
    if not (1 <= float(width) < 1e5 and 1 <= float(height) < 1e5):
        raise RefusalError(f"its image size of {float(width):g}x{float(height):g} is absurd")
    return round(float(width)), round(float(height))


def _first(group: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((group[name] for name in names if name in group), None)


def _numbers(value: Any) -> list[float] | None:
    """A list's numbers, row after row, also from the `data` of a ROS or OpenCV matrix."""
    value = value.get("data") if isinstance(value, dict) else value
    if not isinstance(value, list):
        return None
    return [float(cell) for row in value for cell in (row if isinstance(row, list) else [row])]


def _groups(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """What may be cameras: nested dicts, and flat keys that share an affix ("Camera.fx", "fx_depth")."""
    groups = {}
    for name, value in document.items():
        if isinstance(value, dict):
            groups[name] = document | value
            groups |= {f"{name} {key}": value | inner for key, inner in value.items() if isinstance(inner, dict)}
    # The RealSense Viewer's calibration table has a row for each depth mode, and some rows that are blank.
    modes = [f"rectified{mode}" for mode in range(10)]
    modes = [mode for mode in modes if float(document.get(f"{mode}fx", 0)) and float(document.get(f"{mode}width", 0))]
    for affix in ("camera", "camera1", "depth", "color", "rgb", "ir", *modes):
        members = {name: value for name, value in document.items() if name.startswith(affix) or name.endswith(affix)}
        groups.setdefault(affix, {name.removeprefix(affix).removesuffix(affix): members[name] for name in members})
    return groups
