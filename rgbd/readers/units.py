"""The unit of stored depth: stated, or assumed and then checked against the values and the room they show."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..frame import Frame, Intrinsics, transform
from .limits import RefusalError

SETTLE = "give the units in a metre with --depth-scale"
# A Kinect v1 or PrimeSense camera measures disparity in eighths of a pixel, so its depths lie this times z^2 apart.
_KINECT_STEP = 2.85e-3
_FARTHEST = 1000  # renderers write a huge number where a ray meets nothing
_NO_DISPARITY = 2047
_MIN_LEVELS = 24


@dataclass(frozen=True)
class Unit:
    """`coding` is "linear", SUN's "rotated" bits, or Kinect "disparity". An assumed unit has to pass the checks."""

    per_metre: float
    source: str
    assumed: bool = False
    coding: str = "linear"

    @classmethod
    def assume(cls, per_metre: float, why: str) -> Self:
        return cls(per_metre, f"assumed: {why}", assumed=True)

    @property
    def title(self) -> str:
        if self.coding == "disparity":
            return "11-bit Kinect disparity"
        name = {1: "metres", 1000: "millimetres"}.get(round(self.per_metre, 2), f"{self.per_metre:g} a metre")  # type: ignore[call-overload]
        return name + (", rotated by three bits" if self.coding == "rotated" else "")

    def metres(self, stored: np.ndarray) -> np.ndarray:
        """float32, with 0 where there is no reading."""
        if self.coding == "rotated":
            stored = stored.astype(np.uint16)
            stored = (stored >> 3) | (stored << 13)
        with np.errstate(all="ignore"):
            if self.coding == "disparity":
                # The constants of the NYUv2 toolbox, which trusts the sensor to 10 m.
                depth = np.float32(351.3) / (np.float32(1092.5) - stored.astype(np.float32))
                return np.where((depth > 0) & (depth <= 10) & (stored > 0), depth, np.float32(0))
            depth = stored.astype(np.float32) / np.float32(self.per_metre)
            return np.where((depth > 0) & (depth < _FARTHEST) & ~_saturated(stored), depth, np.float32(0))


def _saturated(stored: np.ndarray) -> np.ndarray:
    return stored == 65535 if stored.dtype != np.float16 else stored == 65504


def _readings(stored: np.ndarray) -> np.ndarray:
    values = stored.ravel()[:: max(1, stored.size // 50_000) | 1]
    with np.errstate(invalid="ignore"):
        return values[(values > 0) & (values < np.float32(1e8)) & ~_saturated(values)]


def is_rotated(stored: np.ndarray) -> bool:
    """SUN3D moves the top three bits to the bottom, where they are 0 or 1 for anything nearer than 16 m."""
    if stored.dtype.kind == "f":
        return False
    levels = np.unique(_readings(stored))
    return len(levels) >= _MIN_LEVELS and (levels & 6 == 0).mean() > 0.97 and np.gcd.reduce(levels >> 3) == 1


def is_disparity(stored: np.ndarray) -> bool:
    """A raw Kinect marks holes with 2047, and has no values between its farthest, about 1090, and that."""
    if stored.dtype.kind == "f" or stored.max() != _NO_DISPARITY:
        return False
    values = stored[stored != _NO_DISPARITY]
    return values.size > 0 and ((values < 200) | (values > 1100)).mean() < 0.002


def unit_from_steps(stored: np.ndarray) -> float | None:
    """The units in a metre if this were a Kinect v1, where the gaps between values grow as a disparity sensor's do."""
    levels = np.unique(_readings(stored)).astype(float)
    gaps = np.diff(levels)
    wide = gaps >= 3 * gaps.min(initial=1) if stored.dtype.kind != "f" else gaps > 0
    implied = (_KINECT_STEP * levels[1:] * levels[:-1] / gaps)[wide]
    if len(implied) < _MIN_LEVELS or levels[1:][wide][-1] < 1.5 * levels[1:][wide][0]:
        return None
    middle = float(np.median(implied))
    return middle if (abs(implied / middle - 1) < 0.15).mean() > 0.7 else None


def assume_unit(stored: np.ndarray, convention: Unit | None = None) -> Unit:
    """The convention of the layout or of the number type, unless the values leave no doubt that it is another."""
    values = _readings(stored)
    if is_rotated(stored):
        return Unit(1000, "the low bits show SUN RGB-D's and SUN3D's coding", coding="rotated")
    if is_disparity(stored):
        return Unit(1, "the values end at 1100, with 2047 for holes", coding="disparity")
    if stored.dtype.kind == "f":
        if values.size and np.median(values) > 100:
            return convention or Unit.assume(1000, "floats in the hundreds or thousands")
        return Unit.assume(1, "the convention for float depth")
    if convention:
        return convention
    levels = np.unique(values)
    if len(levels) >= _MIN_LEVELS and (values % 5 == 0).mean() > 0.95 and (levels % 10 == 0).mean() < 0.9:
        if abs((unit_from_steps(stored) or 0) / 5000 - 1) < 0.15:
            return Unit.assume(5000, "multiples of 5 in a Kinect's depth steps, as in TUM RGB-D")
        raise RefusalError(f"its values are multiples of 5, as with TUM's 5000 a metre, not millimetres; {SETTLE}")
    return Unit.assume(1000, "the convention for 16-bit depth")


def doubt(stored: np.ndarray, intrinsics: Intrinsics, unit: Unit) -> str | None:
    """Why this unit cannot be right, if the frame says so."""
    from ..levelling import level

    step = max(1, max(stored.shape) // 160)
    depth = unit.metres(stored[::step, ::step])
    if not depth.any():
        return "no depth would be within range"
    near, median, far = np.percentile(depth[depth > 0], [2, 50, 98])
    # The cameras behind 5000 a metre see little nearer than 0.6 m, which is where millimetres would land.
    if not (0.6 if unit.per_metre == 5000 else 0.15) < median < 8:
        return f"the median depth would be {median:.3g} m"
    if stored.dtype.kind == "f" and unit.per_metre == 1:
        return "the values would end at exactly 1 m, as normalised depth does" if depth.max() == 1 else None
    ratio = (unit_from_steps(stored) or 0) / unit.per_metre
    if 0.88 < ratio < 1.15:
        return None
    if 0.17 < ratio < 0.3:
        return f"the depth steps would be {1 / ratio:.0f} times a Kinect's"
    if 1.3 < median < 2.5 or (depth > 0).sum() < 500:
        return None  # no usual mistake, which is a factor of four or more, lands here
    frame = Frame(depth, intrinsics.strided(step))
    turn = level(frame).world_from_camera.copy()
    turn[:3, 3] = 0
    low, high = np.percentile(transform(turn, frame.intrinsics.unproject(depth)[depth > 0])[:, 2], [3, 97])
    if low < -3:
        return f"the camera would be {-low:.1f} m above the floor"
    if high - low > 5:
        return f"the room would be {high - low:.1f} m high"
    if near < 0.5 and 1.7 * near < far < 2.2 and low > -0.5 and high - low < 0.85 and turn[2, 2] > -0.64:
        return f"the whole room would be {high - low:.2f} m high and {far:.1f} m deep"
    return None
