"""The object that an image rectangle stands for."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from ...rgbd.box import Box
from ...rgbd.frame import Frame
from ..crops.frustum import is_upright
from ..crops.opinions import read_rectangles
from ..rectangles import projected_rectangles, rectangle_ious
from ..runtime import Network

_FIT_POWER = 5
# The candidates' say against the crop network's, and the support that a class has without any candidate.
_CANDIDATE_WEIGHT, _NO_SUPPORT = 3.0, 0.002
_FITTING_OVERLAP = 0.4


def answer_rectangles(
    frame: Frame,
    world_from_camera: np.ndarray,
    rectangles: np.ndarray,
    candidates: list[Box],
    scores: np.ndarray,
    classes: tuple[str, ...],
    crop_network: Network | None,
) -> list[Box | None]:
    """`scores` is (candidates, classes). Without a crop network, a rectangle that touches none has no answer."""
    overlaps = rectangle_ious(rectangles, projected_rectangles(candidates, world_from_camera, frame))
    support = overlaps[..., None] ** _FIT_POWER * scores
    answers: list[Box | None] = []
    if crop_network is None or not len(rectangles) or not is_upright(world_from_camera):
        for own in support:
            if not own.any():
                answers.append(None)
                continue
            index, kind = np.unravel_index(own.argmax(), own.shape)
            answers.append(replace(candidates[index], label=classes[kind], score=float(scores[index, kind])))
        return answers
    beliefs, rough_boxes = read_rectangles(crop_network, frame, world_from_camera, rectangles)
    beliefs += _CANDIDATE_WEIGHT * np.log(support.max(1, initial=0) + _NO_SUPPORT)
    for own, fits, shares, rough in zip(
        support, overlaps > _FITTING_OVERLAP, softmax(beliefs, 1), rough_boxes, strict=True
    ):
        kind = shares.argmax()
        box = candidates[(own[:, kind] * fits).argmax()] if fits.any() else rough
        answers.append(replace(box, label=classes[kind], score=float(shares[kind])))
    return answers
