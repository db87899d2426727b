"""What the colour image says is inside each candidate box."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np

from ...rgbd.frame import resample
from ...rgbd.overlap import as_box
from ..model import NETWORK_FILE, WEIGHTS
from ..runtime import Network, open_network
from .image import encode_color

FOLDER = WEIGHTS / "colour"
LABELS_FILE = "labels.json"
_SAMPLED = (64, 84)
_COLOUR_WEIGHT, _FLOOR = 0.4, 0.02


@cache
def colour_labels() -> tuple[str, ...]:
    return tuple(json.loads((FOLDER / LABELS_FILE).read_bytes()))


@cache
def _network() -> Network:
    return open_network(FOLDER / NETWORK_FILE)


def label_probabilities(color: np.ndarray, up: np.ndarray) -> np.ndarray:
    """(h, w, labels) at low resolution. `up` is in camera axes: the network knows only upright pictures."""
    turns = round(np.arctan2(up[0], -up[1]) / (np.pi / 2)) if abs(up[2]) < 0.95 else 0
    upright = encode_color(np.ascontiguousarray(np.rot90(color, turns)))
    return np.rot90(_network()(upright[None])[0][0].transpose(1, 2, 0), -turns)


def class_probabilities(probabilities: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """(h, w, 1 + classes): label 0, which answers a picture that shows nothing, and then each class, or NaN."""
    labels = colour_labels()
    padded = np.pad(probabilities, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    return padded[..., [0] + [labels.index(name) if name in labels else -1 for name in classes]]


def pooled(probabilities: np.ndarray, points: np.ndarray, valid: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(N, channels): each channel's mean over its best quarter of the points (H, W, 3) in each of the (N, 7) boxes.

    That quarter is the object's mask. The rest may be the table over a chair, or the clutter on a desk.
    """
    points = resample(points, _SAMPLED)
    used = resample(valid, _SAMPLED) & (points[..., 2] > 0.06)
    points, probabilities = points[used], resample(probabilities, _SAMPLED)[used].T
    evidence = np.zeros((len(boxes), len(probabilities)))
    for index, row in enumerate(boxes):
        inside = probabilities[:, as_box(row, "", None).contains(points, 0.04)]
        if count := -(-inside.shape[1] // 4):
            evidence[index] = np.partition(inside, -count)[:, -count:].sum(1) / (count + 1)
    return evidence


def rescored(scores: np.ndarray, seen: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The weighted geometric mean of depth's scores (N, classes) and the evidence `seen`, pooled from `probabilities`.

    A dark or blank picture, or a class that the colour network does not know, leaves depth to decide.
    """
    fused = np.minimum(scores ** (1 - _COLOUR_WEIGHT) * (seen[:, 1:] + _FLOOR) ** _COLOUR_WEIGHT, 1)
    blank = probabilities[..., 0].mean()
    return np.where(np.isnan(probabilities[0, 0, 1:]), scores, (1 - blank) * fused + blank * scores)
