"""How each output cell describes a box, and how many cells' boxes become one.

Shape and front are coded apart, so that doubt about the front does not blur the box:
- `AXIS` is (cos, sin) of four times the yaw: the direction of the box's sides, whichever is the front.
- `SPAN` is the mean of log width and log depth; `STRETCH` is half their difference times (cos, sin) of twice the yaw.
- `FRONT` weighs (cos t, sin t, cos 2t, sin 2t) to give a logit for each yaw t.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ...rgbd.overlap import array_ious
from .grid import OUTPUT_CELL

OFFSET, BOTTOM, TOP, SPAN, STRETCH, AXIS, FRONT = slice(0, 2), 2, 3, 4, slice(5, 7), slice(7, 9), slice(9, 13)
CODES = 13
MIRROR_SIGNS = np.array([-1, 1, 1, 1, 1, 1, -1, 1, -1, 1, -1, 1, -1], np.float32)
_MIN_CELL_SCORE = 0.03
_SAME_OBJECT_IOU = 0.4
_AXIS_WEIGHT = 2.0
_YAWS = np.radians(np.arange(-180, 180, 0.25))
_WAVES = np.array([wave(times * _YAWS) for times in (4, 1, 2) for wave in (np.cos, np.sin)])


@dataclass(frozen=True)
class Candidates:
    """boxes: (N, 7) center, size and yaw in grid axes. scores: (N, classes). yaw_certainty: (N,), 0 to 1."""

    boxes: np.ndarray
    scores: np.ndarray
    yaw_certainty: np.ndarray


def find_candidates(logits: np.ndarray, codes: np.ndarray, most_cells: int) -> Candidates:
    """From outputs (classes, rows, columns) and (CODES, rows, columns). Cells that agree on a box are averaged."""
    best = logits.max(0).ravel()
    order = np.argsort(-best, kind="stable")[:most_cells]
    order = order[expit(best[order]) > _MIN_CELL_SCORE]
    rows, columns = np.unravel_index(order, logits.shape[1:])
    scores, votes = expit(logits[:, rows, columns].T), codes[:, rows, columns].T.astype(float)
    votes[:, OFFSET] += (np.stack([columns, rows], 1) + 0.5) * OUTPUT_CELL
    boxes, _ = _boxes(votes)
    overlaps = array_ious(boxes, boxes)
    free = np.ones(len(order), bool)
    merged, merged_scores = [], []
    for index in range(len(order)):
        if free[index]:
            group = free & (overlaps[index] > _SAME_OBJECT_IOU)
            group[index] = True
            weights = scores[group].max(1) ** 2 * overlaps[index, group] + 1e-9
            merged.append(weights @ votes[group] / weights.sum())
            merged_scores.append(scores[group].max(0))
            free &= ~group
    boxes, yaw_certainty = _boxes(np.reshape(merged, (-1, CODES)))
    return Candidates(boxes, np.reshape(merged_scores, (-1, len(logits))), yaw_certainty)


def _boxes(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # The axis is precise but repeats every quarter turn, and the front is coarse: the yaw is where both agree best.
    fronts = codes[:, FRONT] @ _WAVES[2:]
    best = (fronts + _AXIS_WEIGHT * codes[:, AXIS] @ _WAVES[:2]).argmax(1)
    yaw = _YAWS[best]
    sides = (best[:, None] + np.arange(4) * len(_YAWS) // 4) % len(_YAWS)
    odds = softmax(np.take_along_axis(fronts, sides, 1), 1)[:, 0] if len(best) else yaw
    stretch = (codes[:, STRETCH] * np.stack([np.cos(2 * yaw), np.sin(2 * yaw)], 1)).sum(1)
    footprint = np.exp((codes[:, SPAN, None] + stretch[:, None] * [1, -1]).clip(-4, 2))
    height = np.maximum(codes[:, TOP] - codes[:, BOTTOM], 0.05)
    boxes = np.column_stack([codes[:, OFFSET], codes[:, TOP] - height / 2, footprint, height, yaw])
    return boxes, odds * np.hypot(*codes[:, AXIS].T).clip(max=1)
