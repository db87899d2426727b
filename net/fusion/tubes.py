"""Links detections through time by overlap and score, as Action Tubes do (Gkioxari and Malik 2015).

Furniture stands still, so a detection is compared with the whole tube so far, not only with its last frame, and a
tube goes on when the camera comes back. A view that shows a tube's place and detects nothing counts against it.
A detection in all the views at once, the overview, has a say in each object's box, class and score.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...rgbd.box import Box, vector, wrap
from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.overlap import box_array, box_ious, shared_volumes
from ..detector import Overview
from .agreement import look_up, thumbnail
from .twins import with_twins

WEAKEST_LINKED = 0.1
_LINK_OVERLAP = 0.2
# A mean over views runs below a single good view's score, and both meet the same threshold.
_LIFT = 0.8
# Scores are averaged on a scale with this threshold. At one of 0.94, a single miss would sink any object.
_THRESHOLD = 0.48
_SCALE = 0, _THRESHOLD, 1
_OVERVIEW_SHARE, _OVERVIEW_FLOOR = 0.4, 0.05
# Thin and dark, monitors leave few points, and score lower than other things that are as likely.
_POWERS = {"monitor": 0.8}
_WEAKEST_HINT = 0.2
_OVERVIEW_OVERLAP = 0.25
_PROBES = np.stack(np.meshgrid(*[[-0.4, 0, 0.4]] * 3), -1).reshape(-1, 3)


@dataclass(frozen=True)
class _View:
    """As much of a frame as it takes to tell what was in sight."""

    frame: Frame
    camera_from_world: np.ndarray

    def sight(self, box: Box) -> float:
        """From 0 to 1: how much of the box is in the image, near enough, and not behind something else."""
        points = transform(self.camera_from_world @ box.world_from_box, _PROBES * box.size)
        distances, seen = look_up(self.frame, points)
        if not len(seen):
            return 0.0
        clear = (seen > 0) & (seen > distances.min() - 0.25)
        return float(clear.sum() / len(_PROBES) * min(1, 3.5 / distances.mean()) ** 2)


@dataclass
class _Tube:
    """`links` has, for each view that saw it, the best detection and its weight. `scores` has each class's by view."""

    box: Box
    links: dict[int, tuple[Box, float]] = field(default_factory=dict)
    scores: dict[str, dict[int, float]] = field(default_factory=dict)


class Tubes:
    """`threshold` is the detector's own. Scores that go in and come out are on the detector's scale."""

    def __init__(self, threshold: float = _THRESHOLD) -> None:
        self._scale = 0, threshold, 1
        self._views: list[_View] = []
        self._tubes: list[_Tube] = []

    def add(self, frame: Frame, world_from_camera: np.ndarray, boxes: Sequence[Box]) -> None:
        """A view and its detections in the shared world, by falling score."""
        view = _View(thumbnail(frame), inverse(world_from_camera))
        now = len(self._views)
        self._views.append(view)
        for box in (_rescaled(box, self._scale, _SCALE) for box in boxes):
            tube = self._tube_for(box)
            tube.scores.setdefault(box.label, {}).setdefault(now, box.score or 0)
            if now not in tube.links:
                tube.links[now] = box, ((box.score or 0) * (0.1 + view.sight(box))) ** 2
            tube.box = _mean_box(tube, _voted_label(tube))

    def objects(self, min_score: float, overview: Overview | None = None) -> list[tuple[Box, int]]:
        """By falling score, each with the index of the view that shows it best."""
        votes = [self._votes(tube) for tube in self._tubes]
        offers = [
            (replace(_mean_box(tube, _best(own)), score=max(own.values())), tube)
            for tube, own in zip(self._tubes, votes, strict=True)
        ]
        if overview and offers:
            offers = list(self._with_overview([box for box, _ in offers], votes, overview))
        judged = [
            (
                replace(_rescaled(box, _SCALE, self._scale), extra={"views": len(tube.links)}),
                max(tube.links, key=lambda view: tube.links[view][1]),
            )
            for box, tube in offers
        ]
        kept: list[tuple[Box, int]] = []
        for box, view in sorted(judged, key=lambda pair: -(pair[0].score or 0)):
            if (box.score or 0) < min_score:
                break
            if not _clashes(box, [other for other, _ in kept]):
                kept.append((box, view))
        return kept

    def _tube_for(self, box: Box) -> _Tube:
        overlaps = box_ious([box], [tube.box for tube in self._tubes])[0]
        # A chair overlaps the table that it is pushed under, so another class has to fit much better.
        merits = [
            overlap + 0.2 * (tube.box.score or 0)
            if overlap > _LINK_OVERLAP * (1 if tube.box.label == box.label else 2)
            else 0
            for overlap, tube in zip(overlaps, self._tubes, strict=True)
        ]
        if not any(merits):
            self._tubes.append(_Tube(box))
        return self._tubes[int(np.argmax(merits)) if any(merits) else -1]

    def _votes(self, tube: _Tube) -> dict[str, float]:
        sights = np.array([view.sight(tube.box) for view in self._views])
        return {label: _views_score(tube, label, sights) for label in tube.scores}

    def _with_overview(
        self, boxes: list[Box], votes: list[dict[str, float]], overview: Overview
    ) -> Iterator[tuple[Box, _Tube]]:
        """The overview's boxes, each scored by it and by the tubes in that place."""
        opinions = overview.opinions([box for box in boxes if (box.score or 0) > _WEAKEST_HINT])
        places, labels = [box for box, _ in opinions], sorted({label for own in votes for label in own})
        voted = np.array([[own.get(label, 0) for label in labels] for own in votes])
        near = box_ious(places, boxes) > _OVERVIEW_OVERLAP
        viewed = np.reshape([voted[tubes].max(0, initial=0) for tubes in near], (-1, len(labels)))
        said = np.reshape([scores[label] for _, scores in opinions for label in labels], viewed.shape)
        blended = _blend(viewed, np.interp(said, self._scale, _SCALE)) ** [_POWERS.get(label, 1) for label in labels]
        for box, scores, tubes in zip(places, with_twins(places, blended), near, strict=True):
            if tubes.any():
                kind = scores.argmax()
                tube = self._tubes[(voted[:, kind] * tubes).argmax()]
                yield replace(box, label=labels[kind], score=float(scores[kind])), tube


def _blend(views: np.ndarray, overview: np.ndarray) -> np.ndarray:
    """A geometric mean, so that the overview, which is blind to colour, does little for what the views reject."""
    return views ** (1 - _OVERVIEW_SHARE) * (overview + _OVERVIEW_FLOOR) ** _OVERVIEW_SHARE


def _best(votes: dict[str, float]) -> str:
    return max(votes, key=votes.__getitem__)


def _rescaled(box: Box, old: Sequence[float], new: Sequence[float]) -> Box:
    return replace(box, score=float(np.interp(box.score or 0, old, new)))


def _views_score(tube: _Tube, label: str, sights: np.ndarray) -> float:
    """Between the two best views' score and the mean of all that show the place."""
    scores = np.zeros(len(sights))
    for index, (box, _) in tube.links.items():
        # A view that names another class still agrees that something is there.
        scores[index] = max(tube.scores[label].get(index, 0), 0.6 * (box.score or 0))
    weights = sights**2 + 0.05 * scores
    return float(0.4 * (weights @ scores) / weights.sum() + 0.6 * np.sort(scores)[-2:].mean()) ** _LIFT


def _clashes(box: Box, others: list[Box]) -> bool:
    """Whether another takes up the box's place. Two of a kind cannot overlap, but a chair can be under a table."""
    own, rows = box_array([box]), box_array(others)
    shared, volume, volumes = shared_volumes(own, rows)[0], np.prod(box.size), rows[:, 3:6].prod(axis=1)
    inside, alike = shared / np.minimum(volume, volumes), np.array([other.label == box.label for other in others], bool)
    clashing = (alike & (inside > 0.22)) | (shared / (volume + volumes - shared) > 0.33) | (inside > 0.9)
    return bool(clashing.any())


def _voted_label(tube: _Tube) -> str:
    votes = {
        label: sum(score * tube.links[view][1] ** 0.5 for view, score in by_view.items())
        for label, by_view in tube.scores.items()
    }
    return _best(votes)


def _mean_box(tube: _Tube, label: str) -> Box:
    boxes = [box for box, _ in tube.links.values()]
    weights = np.array([weight * (1 if box.label == label else 0.3) for box, weight in tube.links.values()]) + 1e-12
    weights /= weights.sum()
    rows = box_array(boxes)
    # The sides' directions are averaged first, and the front is then voted among the four.
    axis = np.angle(weights @ np.exp(4j * rows[:, 6])) / 4
    quarters = np.rint((rows[:, 6] - axis) / (np.pi / 2)).astype(int) % 4
    counts = np.bincount(quarters, weights, 4)
    front = int((counts + 0.5 * np.roll(counts, 2)).argmax())
    sizes = np.where(((quarters - front) % 2 == 1)[:, None], rows[:, [4, 3, 5]], rows[:, 3:6])
    score = max(box.score or 0 for box in boxes)
    return Box(
        label, vector(weights @ rows[:, :3]), vector(weights @ sizes), float(wrap(axis + front * np.pi / 2)), score
    )
