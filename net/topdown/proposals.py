"""From a grid's cells to scored boxes."""

from collections.abc import Sequence

import numpy as np

from ...rgbd.box import Box
from ...rgbd.overlap import as_box, shared_volumes
from ..detector import LOW_SCORE
from ..runtime import Network
from .coding import MIRROR_SIGNS, Candidates, find_candidates
from .grid import mirrored


def propose(network: Network, cells: np.ndarray, mirror: bool = True, most_cells: int = 400) -> Candidates:
    """With `mirror`, the answers for the scene and for its mirror image are averaged."""
    logits, codes, _ = network(np.stack([cells, mirrored(cells)] if mirror else [cells]))
    if not mirror:
        return find_candidates(logits[0], codes[0], most_cells)
    unmirrored = codes[1, :, :, ::-1] * MIRROR_SIGNS[:, None, None]
    return find_candidates((logits[0] + logits[1, :, :, ::-1]) / 2, (codes[0] + unmirrored) / 2, most_cells)


def scored_boxes(found: Candidates, classes: Sequence[str], min_score: float) -> list[Box]:
    """In grid axes, by falling score."""
    scores = _suppressed(found)
    boxes = [
        as_box(found.boxes[index], classes[kind], float(scores[index, kind]))
        for index, kind in np.argwhere(scores >= max(min_score, LOW_SCORE))
    ]
    return sorted(boxes, key=lambda box: -(box.score or 0))


def _suppressed(found: Candidates) -> np.ndarray:
    """Scores (N, classes) after weaker rivals for the same place give way to the best."""
    scores = found.scores.copy()
    shared, volumes = shared_volumes(found.boxes, found.boxes), found.boxes[:, 3:6].prod(1)
    overlaps = shared / (volumes[:, None] + volumes - shared)
    inside = shared / np.minimum(volumes[:, None], volumes)
    settled = np.zeros(scores.shape, bool)
    while (open_scores := np.where(settled, 0, scores)).max(initial=0) > LOW_SCORE:
        index, kind = np.unravel_index(open_scores.argmax(), scores.shape)
        settled[index, kind] = True
        scores[((overlaps[index] > 0.2) | (inside[index] > 0.6)) & ~settled[:, kind], kind] = 0
        # A second opinion on the class stays in the list, but below any useful threshold.
        rivals = (overlaps[index] > 0.4)[:, None] & ~settled
        scores[rivals] = (scores[rivals] * 0.6).clip(max=0.25)
    return scores
