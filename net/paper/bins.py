"""Section 4 and equation 2: pose and depth as thirty bins each, and real values from them again."""

from collections.abc import Sequence

import numpy as np

from ...rgbd.box import wrap

BINS = 30
_NEAREST, _FURTHEST = 0.5, 8.0
_POSE_STEP = 2 * np.pi / BINS
# Depth bins are equal in ratio, since a far object is harder to place.
_DEPTH_STEP = np.log(_FURTHEST / _NEAREST) / (BINS - 1)


def pose_bin(yaw: float) -> int:
    return round(yaw / _POSE_STEP) % BINS


def depth_bin(depth: float) -> int:
    return round(np.log(min(max(depth, _NEAREST), _FURTHEST) / _NEAREST) / _DEPTH_STEP)


def chances(bins: Sequence[int]) -> np.ndarray:
    """(BINS,): equal among these bins, and zero elsewhere."""
    return (np.bincount(np.array(bins, int), minlength=BINS) / max(len(bins), 1)).astype(np.float32)


def mirrored_poses(histograms: np.ndarray) -> np.ndarray:
    return histograms[..., -np.arange(BINS)]


def decode_poses(histograms: np.ndarray) -> np.ndarray:
    return wrap(_local_mean(np.pad(histograms, ((0, 0), (1, 1)), "wrap")) * _POSE_STEP)


def decode_depths(histograms: np.ndarray) -> np.ndarray:
    return _NEAREST * np.exp(_local_mean(np.pad(histograms, ((0, 0), (1, 1)))) * _DEPTH_STEP)


def _local_mean(padded: np.ndarray) -> np.ndarray:
    """Only the best bin and its two neighbours count, so the second peak of a symmetric object cannot pull it."""
    best = padded[:, 1:-1].argmax(1)
    before, peak, after = np.take_along_axis(padded, best[:, None] + np.arange(3), 1).T
    return best + (after - before) / (before + peak + after)
