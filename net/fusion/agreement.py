"""Checks recorded poses against the depth. A trajectory file does not say which convention it follows."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ...rgbd.frame import Frame, transform
from ...rgbd.readers.poses import ARKIT_FROM_CAMERA

_MILLIMETRES = np.array([[1, 1, 1, 1e-3]] * 3 + [[1, 1, 1, 1]])
_MISTAKES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "world to camera": np.linalg.inv,
    "for a camera with y up that looks along -z": lambda pose: pose @ ARKIT_FROM_CAMERA,
    "in millimetres": lambda pose: pose * _MILLIMETRES,
}


def thumbnail(frame: Frame) -> Frame:
    return Frame(*frame.strided(max(1, max(frame.depth.shape) // 64)))


def pose_mistake(frames: Sequence[Frame], poses: Sequence[np.ndarray]) -> str | None:
    """What the poses seem to be instead of camera to world in metres, if that fits the depth far better."""
    as_given = _agreement(frames, poses)
    others = {name: _agreement(frames, [mend(pose) for pose in poses]) for name, mend in _MISTAKES.items()}
    best = max(others, key=others.__getitem__)
    return best if others[best] > max(0.2, 2 * as_given) else None


def _agreement(frames: Sequence[Frame], poses: Sequence[np.ndarray]) -> float:
    """The share of each frame's points that the next frame sees in the same place."""
    shares = []
    for (first, first_pose), (second, second_pose) in pairwise(zip(frames, poses, strict=True)):
        points = first.intrinsics.unproject(first.depth)[first.depth > 0]
        distances, seen = look_up(second, transform(np.linalg.inv(second_pose) @ first_pose, points))
        shares.append((abs(seen - distances) < 0.025 * distances).sum() / max(len(points), 1))
    return float(np.mean(shares)) if shares else 0.0


def look_up(frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the camera points that fall in the image: their own depth, and the image's there."""
    points = points[points[:, 2] > 0.2]
    pixels = np.rint(frame.intrinsics.project(points)).astype(int)
    inside = ((pixels >= 0) & (pixels < frame.depth.shape[::-1])).all(axis=1)
    return points[inside, 2], frame.depth[pixels[inside, 1], pixels[inside, 0]]
