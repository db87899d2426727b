"""Section 3.1: a frame's channels, and the padded, zero-centred crops that the network sees."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from PIL import Image

from ...rgbd.frame import Frame, Intrinsics, resample
from ...rgbd.normals import surface_normals

CROP = 96
ENCODINGS = {
    "normals": ("luminance", "depth", "normal_x", "normal_y", "normal_z"),
    "hha": ("luminance", "disparity", "height", "angle"),
    # Not in the paper: a crop has lost its place in the image, and with it how high its surfaces are.
    "normals_height": ("luminance", "depth", "normal_x", "normal_y", "normal_z", "height"),
}
_WORKING_SIDE = 320
_CIE_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
# What 0 and 255 stand for in each channel's bytes.
_RANGES = {"luminance": (0, 1), "depth": (0, 8), "disparity": (0, 2), "height": (-0.3, 2.7), "angle": (0, np.pi)}
_UNIT = 64


@dataclass(frozen=True)
class View:
    """A frame at the working size. `world_from_camera` has the floor at z = 0. `luminance` is from 0 to 1."""

    depth: np.ndarray
    intrinsics: Intrinsics
    normals: np.ndarray
    luminance: np.ndarray | None
    world_from_camera: np.ndarray

    @property
    def frame(self) -> Frame:
        return Frame(self.depth, self.intrinsics)

    @property
    def heading(self) -> float:
        """The yaw of an object that squarely faces the camera. The network's poses are counted from it."""
        return float(np.arctan2(self.world_from_camera[1, 0], self.world_from_camera[0, 0]))


def make_view(frame: Frame, world_from_camera: np.ndarray) -> View:
    rows, columns = frame.depth.shape
    height, width = (max(1, round(side * min(1, _WORKING_SIDE / max(rows, columns)))) for side in (rows, columns))
    depth, intrinsics = resample(frame.depth, (height, width)), frame.intrinsics.resized(width / columns, height / rows)
    depth, luminance = _despeckled(_despeckled(depth.T).T), None
    if frame.color is not None:
        small = Image.fromarray(frame.color).resize((width, height), Image.Resampling.BOX)
        luminance = np.asarray(small, np.float32) @ (_CIE_LUMINANCE / 255)
    return View(depth, intrinsics, surface_normals(depth, intrinsics), luminance, world_from_camera)


def _despeckled(depth: np.ndarray) -> np.ndarray:
    """The median of three along each row, since one stray pixel shrinks the window of every normal around it."""
    padded = np.pad(depth, ((0, 0), (1, 1)), "edge")
    left, right = padded[:, :-2], padded[:, 2:]
    return np.ascontiguousarray(depth.clip(np.minimum(left, right), np.maximum(left, right)))


def rescaled(rectangles: np.ndarray, shape: tuple[int, ...], new_shape: tuple[int, ...]) -> np.ndarray:
    """The same rectangles in an image of another resolution."""
    return (rectangles + 0.5) * np.tile(np.divide(new_shape[1::-1], shape[1::-1]), 2) - 0.5


def encode(view: View, encoding: str) -> np.ndarray:
    """(H, W, channels) uint8. HHA is horizontal disparity, height above the floor and angle with gravity."""
    image = np.empty((*view.depth.shape, len(ENCODINGS[encoding])), np.uint8)
    for index, name in enumerate(ENCODINGS[encoding]):
        low, high = _RANGES.get(name, (-1, 1))
        image[..., index] = ((_channel(view, name) - low) * (255 / (high - low)) + 0.5).clip(0, 255)
    return image


def _channel(view: View, name: str) -> np.ndarray:
    up, camera_height = view.world_from_camera[2, :3].astype(np.float32), float(view.world_from_camera[2, 3])
    match name:
        case "luminance":
            return np.zeros_like(view.depth) if view.luminance is None else view.luminance
        case "depth":
            return view.depth
        case "disparity":
            return (view.depth > 0) / np.maximum(view.depth, 0.1)
        case "height":
            return np.where(view.depth > 0, view.intrinsics.unproject(view.depth) @ up + camera_height, -1)
        case "angle":
            return np.arccos((view.normals @ up).clip(-1, 1))
        case _:
            return view.normals[..., "xyz".index(name.removeprefix("normal_"))]


def channel_gains(encoding: str, luminance: bool, mirrored: bool = False) -> np.ndarray:
    """The factor on each centred channel. Luminance that is missing stays at its mean."""
    changed = {"luminance": float(luminance), "normal_x": -1 if mirrored else 1}
    return np.array([changed.get(name, 1) / _UNIT for name in ENCODINGS[encoding]], np.float32)


@njit(cache=True)
def crop(image: np.ndarray, rectangles: np.ndarray, means: np.ndarray, gains: np.ndarray, mirrored: bool) -> np.ndarray:
    """(N, CROP, CROP, channels) float32. The longer side of each rectangle fills its crop, and zeros pad the other."""
    rows, columns, channels = image.shape
    crops = np.zeros((len(rectangles), CROP, CROP, channels), np.float32)
    for index in range(len(rectangles)):
        left, top, right, bottom = rectangles[index]
        offsets = (np.arange(CROP) - (CROP - 1) / 2) * (max(right - left, bottom - top) + 1) / CROP
        source_rows = _sources(offsets, top, bottom, rows)
        source_columns = _sources(-offsets if mirrored else offsets, left, right, columns)
        for row, source_row in enumerate(source_rows):
            for column, source_column in enumerate(source_columns):
                if source_row >= 0 and source_column >= 0:
                    for channel in range(channels):
                        centred = image[source_row, source_column, channel] - means[channel]
                        crops[index, row, column, channel] = centred * gains[channel]
    return crops


@njit(cache=True)
def _sources(offsets: np.ndarray, low: float, high: float, size: int) -> np.ndarray:
    """The nearest pixel to each offset from the middle of a span, or -1 outside the span or the image."""
    pixels = np.floor(offsets + (low + high + 1) / 2).astype(np.int64)
    return np.where((np.abs(offsets) <= (high - low + 1) / 2) & (pixels >= 0) & (pixels < size), pixels, -1)
