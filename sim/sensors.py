"""Depth sensors as plain data: one table row a device. docs/sensors.md gives each figure's source."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from ..rgbd.errors import InputError
from ..rgbd.frame import Intrinsics

Mechanism = Literal["structured_light", "active_stereo", "time_of_flight", "lidar", "ideal"]
LARGEST_SIDE = 4096
# Depth files hold 16-bit millimetres.
FARTHEST = 65.535


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    intrinsics: Intrinsics

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def resized(self, factor: float) -> Self:
        return self.with_size(round(self.width * factor), round(self.height * factor))

    def with_size(self, width: int, height: int) -> Self:
        return type(self)(width, height, self.intrinsics.resized(width / self.width, height / self.height))


def _centred(width: int, height: int, focal: float) -> Camera:
    return Camera(width, height, Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2))


@dataclass(frozen=True)
class Sensor:
    """A depth camera, with a colour camera `color_offset` metres to its right.

    registered: frames are in the colour camera's view. Otherwise all is in the depth camera's, colour too.
    noise: the s.d. of disparity in pixels where there is a baseline, and of depth at 1 m in metres elsewhere.
    faintest: the weakest echo that gives depth; a white wall faced from 1 m gives 1.
    baseline: how far to the right the projector or the second camera sits.
    window, disparity_step, blank_columns, noise_grain: in the depth camera's pixels.
    hexagonal: the emitter leaves the image's corners dark.
    """

    name: str
    title: str
    mechanism: Mechanism
    depth_camera: Camera
    color_camera: Camera
    min_range: float
    max_range: float
    noise: float = 0.0
    faintest: float = 0.0
    color_offset: float = 0.0
    baseline: float = 0.0
    window: int = 9
    disparity_step: float = 1 / 8
    blank_columns: int = 0
    noise_grain: float = 8.0
    hexagonal: bool = False
    registered: bool = True

    @property
    def camera(self) -> Camera:
        """The camera of the frames that the sensor delivers."""
        return self.color_camera if self.registered else self.depth_camera

    @property
    def intrinsics(self) -> Intrinsics:
        return self.camera.intrinsics

    @property
    def shape(self) -> tuple[int, int]:
        return self.camera.shape

    def resized(self, factor: float) -> Self:
        """The same view with `factor` times the pixels each way, and the same noise and depth steps in metres."""
        return replace(
            self,
            depth_camera=self.depth_camera.resized(factor),
            color_camera=self.color_camera.resized(factor),
            noise=self.noise * factor if self.baseline else self.noise,
            # Under 5x5 a window cannot tell disparities apart, and over 15x15 its sum overflows.
            window=min(max(int(self.window * factor) | 1, 5), 15),
            disparity_step=self.disparity_step * factor,
            blank_columns=round(self.blank_columns * factor),
            noise_grain=self.noise_grain * factor,
        )


_VGA = _centred(640, 480, 525)
_PHONE = _centred(256, 192, 190)
# fmt: off
SENSORS = {sensor.name: sensor for sensor in (
    Sensor("kinect_v1", "Kinect v1", "structured_light", _centred(640, 480, 580), _VGA, 0.5, 10.0,
           noise=0.058, faintest=0.002, color_offset=0.025, baseline=0.075, blank_columns=8),
    Sensor("xtion", "Asus Xtion", "structured_light", _centred(640, 480, 576), _centred(640, 480, 537), 0.5, 10.0,
           noise=0.058, faintest=0.002, color_offset=0.025, baseline=0.075, blank_columns=8),
    Sensor("realsense_d435", "RealSense D435", "active_stereo", _centred(848, 480, 424), _centred(640, 480, 610),
           0.2, 10.0, noise=0.08, faintest=0.0004, color_offset=-0.015, baseline=0.05, window=7, disparity_step=1 / 32,
           noise_grain=14.0),
    Sensor("kinect_v2", "Kinect v2", "time_of_flight", _centred(512, 424, 366), _centred(960, 540, 530), 0.5, 8.0,
           noise=0.0012, faintest=0.002, color_offset=0.052),
    Sensor("azure_kinect", "Azure Kinect", "time_of_flight", _centred(640, 576, 500), _centred(1280, 720, 610),
           0.5, 8.0, noise=0.0008, faintest=0.004, color_offset=0.032, hexagonal=True),
    Sensor("iphone_lidar", "iPhone LiDAR", "lidar", _PHONE, _PHONE, 0.1, 10.0, noise=0.004, noise_grain=24.0),
    Sensor("ideal", "Ideal depth", "ideal", _VGA, _VGA, 0.0, FARTHEST),
)}
# fmt: on


def make_sensor(
    name: str = "kinect_v1",
    *,
    size: tuple[int, int] | None = None,
    intrinsics: Intrinsics | None = None,
    baseline: float | None = None,
    depth_range: tuple[float, float] | None = None,
    noise: float = 1.0,
    raw: bool = False,
) -> Sensor:
    """A preset with a user's changes. `size` is width and height, and `noise` multiplies the preset's.

    `intrinsics` describe the delivered image, and the depth camera takes them too.
    """
    if name not in SENSORS:
        raise InputError(f"{name}: no such sensor; choose from {', '.join(SENSORS)}")
    if not 0 <= noise <= 100:
        raise InputError(f"noise {noise}: must be from 0 to 100 times the preset's")
    sensor = replace(SENSORS[name], registered=not raw, noise=SENSORS[name].noise * noise)
    if size is not None or intrinsics is not None:
        sensor = _with_camera(sensor, size or (sensor.camera.width, sensor.camera.height), intrinsics)
    if baseline is not None:
        if not sensor.baseline:
            raise InputError(f"baseline {baseline}: {sensor.title} does not triangulate, so it has none")
        if not 0.005 <= baseline <= 1:
            raise InputError(f"baseline {baseline}: must be from 0.005 to 1 metre")
        sensor = replace(sensor, baseline=baseline)
    if depth_range is not None:
        nearest, farthest = depth_range
        if not 0 <= nearest < farthest <= FARTHEST:
            raise InputError(f"range {nearest},{farthest}: must rise, within 0 to {FARTHEST} metres")
        # A longer reach needs a brighter emitter.
        faintest = sensor.faintest * min(1, sensor.max_range / farthest) ** 2
        sensor = replace(sensor, min_range=nearest, max_range=farthest, faintest=faintest)
    return sensor


def _with_camera(sensor: Sensor, size: tuple[int, int], intrinsics: Intrinsics | None) -> Sensor:
    width, height = size
    if not 32 <= min(size) <= max(size) <= LARGEST_SIDE:
        raise InputError(f"size {width}x{height}: each side must be from 32 to {LARGEST_SIDE} pixels")
    sensor = sensor.resized(width / sensor.camera.width)
    if intrinsics is None:
        if height == sensor.camera.height:
            return sensor
        # Another aspect ratio shows more or fewer rows, and keeps pixels square.
        intrinsics = replace(sensor.intrinsics, cy=(height - 1) / 2)
    fx, fy, cx, cy = intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy
    if not (1 < fx < 1e6 and 1 < fy < 1e6 and 0 < cx < width and 0 < cy < height):
        raise InputError(f"intrinsics {fx:g},{fy:g},{cx:g},{cy:g}: not those of a {width}x{height} image, in pixels")
    camera = Camera(width, height, intrinsics)
    return replace(sensor, depth_camera=camera, color_camera=camera)
