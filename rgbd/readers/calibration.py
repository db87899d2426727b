"""A camera as a calibration gives it, fitted to an image and checked for sense."""

from dataclasses import astuple, dataclass, replace
from typing import Any, Self

import numpy as np

from ..frame import Intrinsics
from .devices import Size, same_shape
from .limits import RefusalError

_USUAL_SIZES = (
    *((1920, 1440), (1280, 960), (640, 480), (320, 240)),
    *((3840, 2160), (1920, 1080), (1280, 720), (848, 480), (640, 360), (512, 424)),
)


@dataclass(frozen=True)
class Calibration:
    """size: the image that the numbers are for, where it is stated.

    distortion: OpenCV's k1, k2, p1, p2, k3, k4, k5, k6, or none.
    color: the colour camera, where it is another one than the depth camera.
    color_from_depth: the 12 numbers of the top three rows of that transform.
    """

    intrinsics: Intrinsics
    source: str = ""
    size: Size | None = None
    distortion: tuple[float, ...] = ()
    units_per_metre: float | None = None
    color: "Calibration | None" = None
    color_from_depth: tuple[float, ...] | None = None

    def resized(self, size: Size) -> Self:
        old = self.size or size
        return replace(self, intrinsics=self.intrinsics.resized(size[0] / old[0], size[1] / old[1]), size=size)

    def fitted(self, size: Size, color_size: Size | None = None) -> Self:
        """The camera of an image of `size`. Numbers that no camera could have there are refused."""
        fx, fy, cx, cy = astuple(self.intrinsics)
        shown = f"fx {fx:g}, fy {fy:g}, cx {cx:g}, cy {cy:g}"
        if not (np.isfinite([fx, fy, cx, cy]).all() and fx > 0 and fy > 0):
            raise RefusalError(f"{shown} are absurd intrinsics; give others with --intrinsics")
        own = self.own_size(size, color_size)
        otherwise = "" if self.size else ", or these in a file as width height fx fy cx cy"
        if not same_shape(own, size):
            raise RefusalError(
                f"the intrinsics {'are' if self.size else 'seem to be'} for {own[0]}x{own[1]}, another shape than the"
                f" {size[0]}x{size[1]} depth image; give the depth camera's with --intrinsics{otherwise}"
            )
        # The less the file says about its image size, the more ordinary its lens has to be.
        narrowest, widest = (15, 140) if self.size else (36, 130) if own == size else (36, 95)
        angle = np.degrees(2 * np.arctan(max(own[0] / fx, own[1] / fy) / 2))
        if not (narrowest < angle < widest and 0.8 < fx / fy < 1.25 and self.is_centred(own)):
            raise RefusalError(
                f"{shown} are absurd intrinsics for a {size[0]}x{size[1]} depth image, or only partly rescaled to it;"
                f" give others with --intrinsics{otherwise}"
            )
        if own == size:
            return replace(self, size=size)
        how = f"rescaled from {own[0]}x{own[1]}" + ("" if self.size else ", the size that their centre implies")
        return replace(self, size=own, source=f"{self.source}, {how}").resized(size)

    def is_centred(self, size: Size) -> bool:
        return self._off_centre(size) < 0.2

    def _off_centre(self, size: Size) -> float:
        return max(abs(self.intrinsics.cx / size[0] - 0.5), abs(self.intrinsics.cy / size[1] - 0.5))

    def own_size(self, size: Size, color_size: Size | None = None) -> Size:
        """As stated; or else `size`, unless the centre is far nearer the middle of the picture or of a usual size."""
        if self.size:
            return self.size
        off = self._off_centre(size)
        usual = [other if size[0] > size[1] else other[::-1] for other in _USUAL_SIZES]
        others = [color_size, *usual] if color_size else usual
        likely = [other for other in others if self._off_centre(other) < min(0.04, off / 3) and off > 0.05]
        return min(likely, key=lambda other: not same_shape(other, size), default=size)


def intrinsics_from(values: Any) -> Intrinsics:
    """From fx, fy, cx, cy or a 3x3, 3x4 or 4x4 matrix. Where the zeros lie tells rows from columns."""
    flat = np.array(values, float).ravel()
    if flat.size == 4:
        return Intrinsics(*flat.tolist())
    if flat.size not in (9, 12, 16):
        raise RefusalError(f"holds {flat.size} numbers, not a 3x3 or 4x4 camera matrix or fx, fy, cx, cy")
    given = flat.reshape(-1, 3 if flat.size == 9 else 4)[:3, :3]
    for matrix in (given, given.T):
        if (matrix[1, 0], *matrix[2]) == (0, 0, 0, 1):
            return Intrinsics.from_matrix(matrix)
    raise RefusalError("not a camera matrix, which has the rows fx 0 cx, 0 fy cy and 0 0 1")


def distortion_from(values: Any) -> tuple[float, ...]:
    flat = np.array(values, float).ravel()
    if not flat.any():
        return ()
    if flat.size < 2 or flat[8:].any() or not (abs(flat) < 1e4).all():
        raise RefusalError("its distortion is not OpenCV's k1, k2, p1, p2 with up to four more radial terms")
    return (*flat.tolist(), *[0.0] * 8)[:8]


def rigid_from(rotation: Any, translation: Any) -> tuple[float, ...]:
    """`color_from_depth` from a row-major rotation and a shift. No camera pair is a metre apart: that is in mm."""
    turn, shift = np.array(rotation, float).reshape(3, 3), np.array(translation, float).reshape(3)
    if not (np.allclose(turn @ turn.T, np.eye(3), atol=0.01) and np.isfinite(shift).all()):
        raise RefusalError("the transform between its cameras is not a rotation and a shift")
    return tuple(np.c_[turn, shift / 1000 if abs(shift).max() > 1 else shift].ravel().tolist())
