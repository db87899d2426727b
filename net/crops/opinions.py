"""What a model's crop networks make of rectangles and of candidate boxes. Each also reads the mirror image."""

import numpy as np
from scipy.special import expit, log_softmax

from ...furniture.classes import CLASSES
from ...rgbd.box import Box
from ...rgbd.frame import Frame
from ..runtime import Network
from .crop import Layout
from .frustum import FRUSTUM, Frustums, box_from_numbers
from .volume import VOLUME, cut_volumes, moved

_CROPS_AT_ONCE = 64
# On real frames, the best box lies between the first one and the corrected one.
_MOVE_SHARE = 0.6


def read_rectangles(
    network: Network, frame: Frame, world_from_camera: np.ndarray, rectangles: np.ndarray
) -> tuple[np.ndarray, list[Box]]:
    """(N, CLASSES) logarithms of probabilities, and a rough box in the world for each rectangle."""
    frustums = Frustums(frame, world_from_camera)
    crops, _, poses = zip(*map(frustums.cut, rectangles), strict=True)
    logits, numbers = _both_ways(network, FRUSTUM, np.array(crops))
    return log_softmax(logits, 1), [box_from_numbers(row).moved(pose) for row, pose in zip(numbers, poses, strict=True)]


def review_boxes(
    network: Network, points: np.ndarray, boxes: np.ndarray, scores: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Corrected (N, 7) boxes and their (N, CLASSES) scores, from the `view_points` around each and any first scores."""
    logits, moves = _both_ways(network, VOLUME, cut_volumes(points, boxes, scores))
    return moved(boxes, _MOVE_SHARE * moves), expit(logits)


def _both_ways(network: Network, layout: Layout, crops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Class logits, and the other numbers."""
    signs = np.array((1,) * len(CLASSES) + layout.number_signs)
    answers = np.concatenate([
        (network(some)[0] + network(layout.mirrored(some))[0] * signs) / 2
        for some in np.split(crops, range(_CROPS_AT_ONCE, len(crops), _CROPS_AT_ONCE))
    ])  # fmt: skip
    return answers[:, : len(CLASSES)], answers[:, len(CLASSES) :]
