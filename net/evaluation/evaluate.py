"""Runs a detector over the frames of a data set that have boxes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ...rgbd.dataset import Dataset
from ...rgbd.errors import InputError
from ...rgbd.result import Result
from ..detector import LOW_SCORE, Detector, detect_and_fit
from ..metrics import in_truth_world, score
from .mistakes import KINDS, Mistake, find_mistakes
from .true_boxes import Answer, answer_true_boxes, true_box_figures


@dataclass(frozen=True)
class Evaluation:
    """`indices` into the data set, `results` and `truths` run in step. Mistakes are counted from `min_score` up."""

    dataset: Dataset
    indices: list[int]
    results: list[Result]
    truths: list[Result]
    answers: list[Answer]
    min_score: float

    @cached_property
    def labels(self) -> list[str]:
        return [box.label for truth in self.truths for box in truth.objects or ()]

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    @cached_property
    def confident(self) -> list[Result]:
        return [result.above(self.min_score) for result in self.results]

    @cached_property
    def mistakes(self) -> list[list[Mistake]]:
        return [
            find_mistakes(in_truth_world(result, truth)[0], truth.objects or (), self.classes)
            for result, truth in zip(self.confident, self.truths, strict=True)
        ]

    @cached_property
    def figures(self) -> dict[str, float]:
        kinds = [mistake.kind for mistakes in self.mistakes for mistake in mistakes]
        counts = {f"errors_{kind}": kinds.count(kind) for kind in KINDS}
        paired = counts["errors_wrong_class"] + counts["errors_poor_box"]
        hits = len(self.labels) - counts["errors_not_found"] - paired
        given = sum(box.label in self.classes for result in self.confident for box in result.objects or ())
        at_threshold = {"min_score": self.min_score, "f1": round(200 * hits / (given + len(self.labels)), 1)}
        return score(self.results, self.truths) | true_box_figures(self.answers) | at_threshold | counts


def evaluate(
    dataset: Dataset,
    detector: Detector,
    color: bool = True,
    fast: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """The detector sees neither the truth's gravity nor its labels."""
    truths = {index: truth for index in range(len(dataset)) if (truth := dataset.truth(index)).objects is not None}
    if not any(truth.objects for truth in truths.values()):
        raise InputError(f"{dataset.folder}: no truth file has any boxes, so there is nothing to score against")
    results, answers = [], []
    for index, truth in truths.items():
        frame = dataset[index].frame
        frame = frame if color else replace(frame, color=None)
        results.append(detect_and_fit(detector, frame, LOW_SCORE, fast))
        answers += answer_true_boxes(detector, frame, truth)
        if progress:
            progress(len(results), len(truths))
    return Evaluation(dataset, list(truths), results, list(truths.values()), answers, detector.min_score)
