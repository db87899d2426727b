"""Detection on NumPy arrays."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..rgbd.errors import InputError
from ..rgbd.frame import Frame, Intrinsics
from ..rgbd.readers.calibration import Calibration, intrinsics_from
from ..rgbd.readers.devices import same_shape
from ..rgbd.readers.limits import RefusalError, blaming, check_size
from ..rgbd.result import Result
from .detector import detect_and_fit, load_detector
from .rectangles import cut_to_image

_FARTHEST_MEDIAN = 30.0
_MOST_RECTANGLES = 100


def detect(
    depth: ArrayLike,
    intrinsics: ArrayLike | Intrinsics,
    color: ArrayLike | None = None,
    gravity: ArrayLike | None = None,
    *,
    model: Path | str | None = None,
    min_score: float | None = None,
    fast: bool = False,
) -> dict[str, Any]:
    """The result for one frame, as its JSON file would hold it."""
    frame = frame_from_arrays(depth, intrinsics, color, gravity)
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"min_score: {min_score:g} is not between 0 and 1")
    return detect_and_fit(load_detector(model), frame, min_score, fast).to_json()


def identify(
    depth: ArrayLike,
    intrinsics: ArrayLike | Intrinsics,
    rectangles: ArrayLike,
    color: ArrayLike | None = None,
    gravity: ArrayLike | None = None,
    *,
    model: Path | str | None = None,
) -> dict[str, Any]:
    frame = frame_from_arrays(depth, intrinsics, color, gravity)
    world_from_camera, boxes = load_detector(model).answer_rectangles(frame, _rectangles_in(frame, rectangles))
    found = (replace(box, extra=box.extra | {"rectangle": index}) for index, box in enumerate(boxes) if box)
    return Result(world_from_camera, tuple(found)).to_json()


def _rectangles_in(frame: Frame, rectangles: ArrayLike) -> np.ndarray:
    with blaming("rectangles", "must be rows of four numbers"):
        rows = np.asarray(rectangles, float)
        rows = rows if rows.size else rows.reshape(0, 4)
        if rows.ndim != 2 or rows.shape[1] != 4 or len(rows) > _MOST_RECTANGLES:
            raise RefusalError(f"must have the shape (N, 4) with N up to {_MOST_RECTANGLES}, not {rows.shape}")
        cut = cut_to_image(rows, frame)
        # Far outside the image, a rectangle is most likely in the pixels of a larger colour picture.
        far = (abs(rows - cut) > max(frame.depth.shape) / 2).any(1)
        for index in np.flatnonzero(far | ~(cut[:, 2:] - cut[:, :2] > 1).all(1)):
            raise RefusalError(f"row {index} must be left, top, right and bottom, in pixels of the depth image")
    return cut


def frame_from_arrays(
    depth: ArrayLike, intrinsics: ArrayLike | Intrinsics, color: ArrayLike | None, gravity: ArrayLike | None
) -> Frame:
    """Refuses arrays that would silently give a wrong answer, such as depth in millimetres."""
    with blaming("depth"):
        metres = np.asarray(depth)
        if metres.ndim != 2:
            raise RefusalError(f"must have the shape (rows, columns), not {metres.shape}")
        size = metres.shape[1], metres.shape[0]
        check_size(*size)
        metres = np.where(np.isfinite(metres) & (metres > 0), metres, 0).astype(np.float32)
        if not metres.any():
            raise RefusalError("holds no readings")
        if (median := np.median(metres[metres > 0][::7])) > _FARTHEST_MEDIAN:
            raise RefusalError(f"must be in metres, but its median is {median:g}")
    with blaming("intrinsics"):
        camera = intrinsics if isinstance(intrinsics, Intrinsics) else intrinsics_from(intrinsics)
        Calibration(camera, size=size).fitted(size)
    picture = None if color is None else np.asarray(color)
    if picture is not None:
        if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] not in (3, 4):
            raise InputError(f"color: must be uint8 of shape (rows, columns, 3), not {picture.dtype} {picture.shape}")
        if not same_shape((picture.shape[1], picture.shape[0]), size):
            raise InputError("color: must show the same view as depth, but its aspect ratio differs")
        picture = picture[..., :3]
    with blaming("gravity", "must be three numbers"):
        down = None if gravity is None else np.asarray(gravity, float).reshape(3)
        if down is not None and not 0 < np.linalg.norm(down) < np.inf:
            raise RefusalError("must be finite and not all zero")
    return Frame(metres, camera, picture, down)
