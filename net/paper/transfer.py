"""Section 4.2: adapting to real frames, and what to learn from them when they have no boxes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy import ndimage

from ...rgbd.box import Box
from ...rgbd.dataset import Dataset
from ...rgbd.labelled import LabelledFrame
from ...rgbd.levelling import level
from ..detector import Detector, load_detector
from ..training.settings import TrainSettings
from .preprocessing import make_view
from .sampling import Example, Pixels, Target, box_targets, make_example

STRATEGIES = ("frozen", "full", "alternate")
_FIRST_SYNTHETIC_SHARE, _LAST_SYNTHETIC_SHARE = 0.7, 0.2
_TEACHER_MIN_SCORE = 0.15
_MIN_PURITY = 0.45
_FRAMES_KEPT = 2000
_MIN_SHARE_OF_IMAGE = 0.005


def synthetic_share(strategy: str, progress: float) -> float:
    """The chance that a step trains on simulated frames."""
    if strategy != "alternate":
        return 0.0
    return _FIRST_SYNTHETIC_SHARE + progress * (_LAST_SYNTHETIC_SHARE - _FIRST_SYNTHETIC_SHARE)


def real_examples(
    settings: TrainSettings, encoding: str, teacher: str | None, rng: np.random.Generator
) -> Iterator[Example]:
    frames = [(dataset, index) for dataset in map(Dataset, map(Path, settings.real)) for index in range(len(dataset))]

    # The teacher and the proposals would cost as much on each pass as the steps do.
    @lru_cache(_FRAMES_KEPT)
    def example(choice: int) -> Example:
        dataset, index = frames[choice]
        labelled = dataset[index]
        view = make_view(labelled.frame, level(labelled.frame).world_from_camera)
        pixels = Pixels(view, labelled)
        if labelled.truth.objects is not None:
            move = view.world_from_camera @ np.linalg.inv(labelled.truth.world_from_camera)
            boxes = [box.moved(move) for box in labelled.truth.objects]
        else:
            boxes = taught_boxes(load_detector(teacher), labelled, pixels, view.world_from_camera) if teacher else []
        boxes = [box for box in boxes if box.label in settings.classes]
        targets = box_targets(view, pixels, boxes) + mask_targets(pixels, boxes, settings.classes)
        return make_example(view, targets, encoding)

    return map(example, cycle(rng.permutation(len(frames))))


def taught_boxes(teacher: Detector, labelled: LabelledFrame, pixels: Pixels, pose: np.ndarray) -> list[Box]:
    """The teacher's boxes that mostly hold their own class, or without masks those that it is sure of."""
    boxes = []
    for box in teacher.detect(labelled.frame, _TEACHER_MIN_SCORE, True, pose).objects or ():
        if pixels.has_masks(box.label):
            inside = pixels.inside(box)
            confirmed = (inside & pixels.of_class(box.label)).sum() > _MIN_PURITY * inside.sum()
        else:
            confirmed = (box.score or 0) >= teacher.min_score
        if confirmed:
            boxes.append(box)
    return boxes


def mask_targets(pixels: Pixels, boxes: Sequence[Box], classes: Sequence[str]) -> list[Target]:
    """Connected parts of the class masks that no box accounts for. They teach the class, but no pose or depth."""
    targets = []
    for label in filter(pixels.has_masks, classes):
        boxed = np.zeros_like(pixels.above_floor)
        for box in boxes:
            if box.label == label:
                boxed |= pixels.inside(box)
        parts, count = ndimage.label(pixels.of_class(label))
        for part in (parts == number for number in range(1, count + 1)):
            if part.mean() > _MIN_SHARE_OF_IMAGE and boxed[part].mean() < 0.3:
                targets.append(Target(label, pixels.rectangle(part)[None]))
    return targets
