"""The object that an image rectangle stands for."""

from dataclasses import replace

import numpy as np

from ...rgbd.box import Box
from ...rgbd.frame import Frame
from ..crops.frustum import is_upright
from ..crops.opinions import read_rectangles
from ..rectangles import projected_rectangles, rectangle_ious
from ..runtime import Network

_FIT_POWER = 4
# The crop network's say against the candidates', and the support that a class has without any candidate.
_CROP_WEIGHT, _NO_SUPPORT = 0.3, 0.002
_FITTING_OVERLAP = 0.4
# Sensors leave a blank border, and an object that only just shows there is judged by what is beside it.
_EDGE = 32


def answer_rectangles(
    frame: Frame,
    world_from_camera: np.ndarray,
    rectangles: np.ndarray,
    candidates: list[Box],
    scores: np.ndarray,
    classes: tuple[str, ...],
    crop_network: Network | None,
) -> list[Box | None]:
    """`scores` is (candidates, classes). An answer has its candidate's score, or 0 if it is the crop network's own box.

    There is none for a rectangle with no readings or, without a crop network, for one that touches no candidate.
    """
    overlaps = rectangle_ious(rectangles, projected_rectangles(candidates, world_from_camera, frame))
    support = overlaps[..., None] ** _FIT_POWER * scores
    beliefs = np.log(support.max(1, initial=0) + _NO_SUPPORT)
    answers: list[Box | None] = [None] * len(rectangles)
    if crop_network and len(rectangles) and is_upright(world_from_camera):
        seen, rough_boxes = read_rectangles(crop_network, frame, world_from_camera, rectangles)
        beliefs += _CROP_WEIGHT * seen
        support[overlaps < _FITTING_OVERLAP] = 0
        answers = [
            replace(box, label=classes[own.argmax()], score=0.0) for box, own in zip(rough_boxes, beliefs, strict=True)
        ]
    for row, kind in enumerate(beliefs.argmax(1)):
        left, top, right, bottom = np.rint(rectangles[row]).astype(int)
        if not frame.depth[max(top - _EDGE, 0) : bottom + _EDGE, max(left - _EDGE, 0) : right + _EDGE].any():
            answers[row] = None
        elif support[row, :, kind].any():
            index = support[row, :, kind].argmax()
            answers[row] = replace(candidates[index], label=classes[kind], score=float(scores[index, kind]))
    return answers
