"""Rooms repeat their furniture, so a sure object speaks for doubtful ones of the same size."""

from collections.abc import Sequence

import numpy as np

from ...rgbd.box import Box
from ...rgbd.overlap import array_ious, box_array

# How far the logarithms of two twins' short side, long side and height are apart.
_SPREADS = np.array([0.15, 0.15, 0.06])
_WEAKEST_TWIN, _SHARE = 0.4, 0.3


def with_twins(boxes: Sequence[Box], scores: np.ndarray) -> np.ndarray:
    """The scores (boxes, classes), each drawn up towards the best of a like box that it does not touch."""
    rows, support = box_array(boxes), scores.copy()
    sizes = np.log(np.column_stack([np.sort(rows[:, 3:5]), rows[:, 5]])) / _SPREADS
    for twin in np.flatnonzero(scores.max(1, initial=0) > _WEAKEST_TWIN):
        likeness = np.exp(-((sizes - sizes[twin]) ** 2).sum(1) / 2) * (array_ious(rows[twin, None], rows)[0] == 0)
        np.maximum(support, np.outer(likeness, scores[twin]), out=support)
    return scores ** (1 - _SHARE) * support**_SHARE
