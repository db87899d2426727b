"""A depth image with what is known about its camera.

Camera axes are x right, y down, z forward. Depth is z, and pixel centres are whole numbers.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_ROWS_A_PRODUCT = 16384


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_matrix(cls, matrix: np.ndarray) -> Self:
        return cls(float(matrix[0, 0]), float(matrix[1, 1]), float(matrix[0, 2]), float(matrix[1, 2]))

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @property
    def inverse_matrix(self) -> np.ndarray:
        return np.array([[1 / self.fx, 0, -self.cx / self.fx], [0, 1 / self.fy, -self.cy / self.fy], [0, 0, 1]])

    def resized(self, x_factor: float, y_factor: float) -> Self:
        """The same view in an image whose width and height are multiplied by these factors."""
        return type(self)(
            self.fx * x_factor, self.fy * y_factor, (self.cx + 0.5) * x_factor - 0.5, (self.cy + 0.5) * y_factor - 0.5
        )

    def strided(self, step: int) -> Self:
        """The camera of `image[::step, ::step]`."""
        return type(self)(self.fx / step, self.fy / step, self.cx / step, self.cy / step)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Pixel columns and rows (..., 2) of camera points (..., 3)."""
        return points[..., :2] / points[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, depth: np.ndarray) -> np.ndarray:
        """Camera points (H, W, 3) float32 of a depth image. Pixels without depth land on the origin."""
        rows, columns = depth.shape
        points = np.empty((rows, columns, 3), np.float32)
        points[..., 0] = depth * ((np.arange(columns, dtype=np.float32) - self.cx) / self.fx)
        points[..., 1] = depth * ((np.arange(rows, dtype=np.float32) - self.cy) / self.fy)[:, None]
        points[..., 2] = depth
        return points


@dataclass(frozen=True)
class Frame:
    """One view.

    depth: (H, W) float32 metres, 0 where there is none; never NaN.
    color: (h, w, 3) uint8 sRGB of the same view as `depth`, at any resolution.
    gravity: the direction of down in camera axes, where the capture or the user states it.
    world_from_camera: (4, 4) recorded pose, in whatever world the capture uses.
    """

    depth: np.ndarray
    intrinsics: Intrinsics
    color: np.ndarray | None = None
    gravity: np.ndarray | None = None
    world_from_camera: np.ndarray | None = None
    name: str = "frame"

    def strided(self, step: int) -> tuple[np.ndarray, Intrinsics]:
        """The depth of every `step`th row and column, and its camera."""
        return np.ascontiguousarray(self.depth[::step, ::step], np.float32), self.intrinsics.strided(step)


def transform(target_from_source: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (..., 3) moved by a (4, 4) transform, in their own float type."""
    move = target_from_source.astype(points.dtype)
    rows = points.reshape(-1, 3)
    moved = np.empty(rows.shape, points.dtype)
    # One large product would wake BLAS's threads, which gain nothing here and then spin on every other core.
    for start in range(0, len(rows), _ROWS_A_PRODUCT):
        np.matmul(rows[start : start + _ROWS_A_PRODUCT], move[:3, :3].T, out=moved[start : start + _ROWS_A_PRODUCT])
    moved += move[:3, 3]
    return moved.reshape(points.shape)


def inverse(move: np.ndarray) -> np.ndarray:
    """The inverse of a (4, 4) rigid transform. `np.linalg.inv` would leave BLAS's threads spinning."""
    back = np.eye(4)
    back[:3, :3] = move[:3, :3].T
    back[:3, 3] = -back[:3, :3] @ move[:3, 3]
    return back


def resample(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The nearest pixels of an image at another resolution, so that labels and depth edges are not blended."""
    rows = ((np.arange(shape[0]) + 0.5) * image.shape[0] / shape[0]).astype(int)
    columns = ((np.arange(shape[1]) + 0.5) * image.shape[1] / shape[1]).astype(int)
    return image.take(rows, axis=0).take(columns, axis=1)
