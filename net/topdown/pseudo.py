"""Boxes for real frames that have none: the network's own, where the frame's class masks agree with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...rgbd.box import Box
from ...rgbd.overlap import as_box, box_ious
from .coding import Candidates
from .grid import Grid

_MIN_POINTS = 25
_ACCEPT_WITH_MASKS, _ACCEPT_ALONE, _DOUBT_ALONE = 0.17, 0.5, 0.12
_SURE_FRONT = 0.7


@dataclass(frozen=True)
class PseudoLabels:
    """Boxes in grid axes. `unexplained` is the class image without the pixels that a sure box accounts for."""

    sure: list[Box]
    doubtful: list[Box]
    unexplained: np.ndarray


def label_frame(found: Candidates, grid: Grid, image: np.ndarray, classes: Sequence[str]) -> PseudoLabels:
    """`image` is from `targets.class_image`; where it is all unknown, only confident boxes are kept."""
    used = (grid.valid & (grid.points[..., 2] > 0.06))[::2, ::2]
    points, kinds = grid.points[::2, ::2][used], image[::2, ::2][used]
    offers, doubtful = [], []
    for row, scores, certainty in zip(found.boxes, found.scores, found.yaw_certainty, strict=True):
        box = replace(as_box(row, classes[scores.argmax()], float(scores.max())), front_known=certainty > _SURE_FRONT)
        inside = box.contains(points, 0.05)
        counts = np.bincount(kinds[inside] + 1, minlength=len(classes) + 2)
        if counts[0] >= 0.7 * counts.sum():
            if scores.max() > _ACCEPT_ALONE and counts.sum() > _MIN_POINTS:
                offers.append((box, inside))
            elif scores.max() > _DOUBT_ALONE:
                doubtful.append(box)
            continue
        around = box.contains(points, 0.3)
        for kind in np.flatnonzero(counts[1:-1] >= _MIN_POINTS).tolist():
            own = kinds == kind
            purity, tightness = counts[kind + 1] / counts[1:].sum(), counts[kind + 1] / (around & own).sum()
            # The masks may overrule the network's class, but only for a box that holds the object and little else.
            belief = max(scores[kind], 0.7 * scores.max() * (purity > 0.45 and tightness > 0.85))
            merit = belief * min(1, purity / 0.5) * np.sqrt(tightness)
            if merit > _ACCEPT_WITH_MASKS:
                offers.append((replace(box, label=classes[kind], score=float(merit)), inside & own))
    sure: list[Box] = []
    claimed = np.zeros(len(points), bool)
    unexplained = image.copy()
    for box, members in sorted(offers, key=lambda offer: -(offer[0].score or 0)):
        if claimed[members].mean() < 0.4 and box_ious([box], sure).max(initial=0) < 0.3:
            sure.append(box)
            claimed |= members
            unexplained[box.contains(grid.points, 0.12) & (image == classes.index(box.label))] = -1
    return PseudoLabels(sure, doubtful, unexplained)
