"""Streams of crops with their right answers, from simulated frames and from real ones with class masks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ...furniture.classes import CLASSES
from ...rgbd.box import Box, upright_pose
from ...rgbd.dataset import Dataset
from ...rgbd.frame import Frame, inverse, transform
from ...rgbd.levelling import level_surface, sample_surface
from ...rgbd.overlap import array_ious, as_box, box_array
from ..model import NETWORK_FILE, model_folder
from ..rectangles import cut_to_image, projected_rectangles
from ..runtime import Network, open_network
from ..topdown.coding import Candidates
from ..topdown.examples import random_stretch, stretched, tilted
from ..topdown.grid import CELL, cut, encode
from ..topdown.mosaic import as_patch, extent, joined
from ..topdown.proposals import propose
from ..topdown.pseudo import label_frame
from ..topdown.targets import class_image
from ..training.frames import simulated_frames
from ..training.scans import views_of_scan
from ..training.settings import TrainSettings
from .frustum import Frustums, box_numbers
from .network import MASK_SIDE
from .volume import (
    AROUND,
    FIRST_SCORES,
    MEASURES,
    SHIFT_SCALE,
    VOLUME,
    cut_volumes,
    forget_scores,
    moves_between,
    view_points,
)

_VIEWS_A_ROOM = 9
_VIEWS_A_SCAN, _SCANNED_SHARE = 24, 0.6
# Every likely candidate is learnt from, and a few of the rest.
_LIKELY, _UNLIKELY_KEPT = 0.15, 10
_MASK_PLACES = np.stack(np.meshgrid(*[(np.arange(MASK_SIDE) + 0.5) / MASK_SIDE - 0.5] * 2, [0]), -1)[:, :, 0]


@dataclass(frozen=True)
class Example:
    """classes: a probability for each. numbers: the rest of the network's answer. Both are NaN where unknown."""

    crop: np.ndarray
    classes: np.ndarray
    numbers: np.ndarray
    mask: np.ndarray


def simulated_frustums(settings: TrainSettings, rng: np.random.Generator) -> Iterator[Example]:
    for labelled in simulated_frames(settings, rng, views=_VIEWS_A_ROOM):
        if labelled.truth.objects:
            yield from _frustums(labelled.frame, labelled.truth.world_from_camera, labelled.truth.objects, rng, 0.15)


def real_frustums(settings: TrainSettings, rng: np.random.Generator) -> Iterator[Example]:
    for frame, pose, boxes, *_ in _labelled_by_teacher(settings):
        for _ in range(3):
            yield from _frustums(frame, pose, boxes, rng, 0.8)


def simulated_volumes(settings: TrainSettings, rng: np.random.Generator) -> Iterator[Example]:
    """The teacher's candidates in the joined views of a room, or of a scan that is made from them."""
    teacher, frames = _teacher(settings), simulated_frames(settings, rng, views=_VIEWS_A_ROOM, builtin_share=0.65)
    while True:
        room = list(islice(frames, _VIEWS_A_ROOM))[: rng.choice([2, 5, _VIEWS_A_ROOM], p=[0.05, 0.1, 0.85])]
        boxes = {box.extra["id"]: box for labelled in room for box in labelled.truth.objects or ()}
        stretch = random_stretch(sample_surface(room[0].frame), room[0].truth.world_from_camera, 0.04, rng)
        views = []
        for labelled in room:
            drift = upright_pose(0, rng.normal(0, 0.005, 3))
            views.append((labelled.frame, tilted(drift @ labelled.truth.world_from_camera, rng, 0.002)))
        if len(views) == _VIEWS_A_ROOM and len(boxes) > 3 and rng.random() < _SCANNED_SHARE:
            views = views_of_scan(views, _VIEWS_A_SCAN, rng) or views
        views = [(frame, stretch @ pose) for frame, pose in views]
        patches = [as_patch(encode(frame, sample_surface(frame), pose, wall_yaw=0), pose) for frame, pose in views]
        start, size = extent(patches)
        found = propose(teacher, joined(patches, start, size), mirror=False, most_cells=500)
        found.boxes[:, :2] += start[::-1] * CELL
        points = np.concatenate([view_points(*view) for view in views])
        yield from _volumes(points, found, [stretched(box, stretch) for box in boxes.values()], rng)


def real_volumes(settings: TrainSettings, rng: np.random.Generator) -> Iterator[Example]:
    for frame, pose, boxes, found, unexplained in _labelled_by_teacher(settings):
        yield from _volumes(view_points(frame, pose), found, boxes, rng, unexplained)


def varied_volume(crop: np.ndarray, moves: np.ndarray, real: bool, rng: np.random.Generator) -> np.ndarray:
    """Shifts the crop in place, dims it and cuts a hole in it, and returns the moves that are right now."""
    cells, facts, shift = VOLUME.cells(crop), VOLUME.facts(crop), rng.integers(-1, 2, 2)
    # Exact facts would let the network know a crop again, and recall its answer.
    facts[FIRST_SCORES] += rng.normal(0, 0.12, len(CLASSES))
    facts[MEASURES] += rng.normal(0, 0.03, len(facts[MEASURES]))
    # Most boxes are reviewed without first scores, and a real frame's would give its labels away.
    if rng.random() < (0.7 if real else 0.5):
        forget_scores(crop)
    cells[:] = cut(cells, shift[::-1], VOLUME.side) * rng.uniform(0.75, 1.1)
    corner = rng.integers(-4, VOLUME.side, 3)
    cells[tuple(map(slice, corner.clip(0), corner + rng.integers(4, 12, 3)))] = 0
    return moves - np.pad(shift, (0, 4)) * SHIFT_SCALE / (VOLUME.side - 1)


def _teacher(settings: TrainSettings) -> Network:
    return open_network(model_folder(settings.start) / NETWORK_FILE)


def _labelled_by_teacher(
    settings: TrainSettings,
) -> Iterator[tuple[Frame, np.ndarray, list[Box], Candidates, list[np.ndarray]]]:
    """Each frame, its pose, boxes and candidates, and for each class the points that no box accounts for."""
    teacher = _teacher(settings)
    for labelled in (labelled for folder in settings.real for labelled in Dataset(Path(folder))):
        surface = sample_surface(labelled.frame)
        pose = level_surface(surface).world_from_camera
        grid = encode(labelled.frame, surface, pose)
        found = propose(teacher, grid.cells, mirror=False, most_cells=200)
        labels = label_frame(found, grid, class_image(labelled, CLASSES, grid.valid.shape), CLASSES)
        unexplained = [grid.points[grid.valid & (labels.unexplained == kind)][::4] for kind in range(len(CLASSES))]
        yield labelled.frame, grid.grid_from_world @ pose, labels.sure, found, unexplained


def _frustums(
    frame: Frame, world_from_camera: np.ndarray, boxes: Sequence[Box], rng: np.random.Generator, rough_share: float
) -> Iterator[Example]:
    """The crop is cut with errors like levelling's, and `rough_share` of them from a rectangle that is a little off."""
    lift = upright_pose(0, (0, 0, rng.normal(0, 0.008 if rng.random() < 0.92 else 0.1)))
    levelled = tilted(lift @ world_from_camera, rng, 0.004)
    frustums, step = Frustums(frame, levelled), slice(2, None, 4)
    rectangles = projected_rectangles(boxes, world_from_camera, frame)
    errors = rng.normal(0, 0.05, rectangles.shape) * (rng.random((len(boxes), 1)) < rough_share)
    rectangles += errors * np.tile(rectangles[:, 2:] - rectangles[:, :2], 2)
    for box, rectangle in zip(boxes, cut_to_image(rectangles, frame), strict=True):
        crop, points, world_from_crop = frustums.cut(rectangle)
        own, points = box.moved(inverse(world_from_crop) @ lift), points[step, step]
        mask = own.contains(points, 0.04) & (points[..., 2] > 0.04)
        yield Example(crop.astype(np.float16), np.array(CLASSES) == box.label, box_numbers(own), mask)


def _volumes(
    points: np.ndarray,
    found: Candidates,
    truth: Sequence[Box],
    rng: np.random.Generator,
    unexplained: Sequence[np.ndarray] = (),
) -> Iterator[Example]:
    best = found.scores.max(1)
    chosen = np.argsort(-best * rng.uniform(0.3, 1, len(best)))[: (best > _LIKELY).sum() + _UNLIKELY_KEPT]
    boxes, scores = found.boxes[chosen], found.scores[chosen]
    boxes[:, :3] += rng.normal(0, [0.015, 0.015, 0.005], (len(boxes), 3))
    boxes[:, 3:6] *= np.exp(rng.normal(0, 0.03, (len(boxes), 3)))
    crops = cut_volumes(points, boxes, scores)
    wanted, kinds = box_array(truth), np.array([[box.label == name for name in CLASSES] for box in truth], bool)
    for crop, row, overlaps in zip(crops, boxes, array_ious(boxes, wanted), strict=True):
        box, classes = as_box(row, "", None), np.zeros(len(CLASSES))
        numbers, mask = np.full(len(VOLUME.number_signs), np.nan), np.zeros((MASK_SIDE, MASK_SIDE), bool)
        if overlaps.max(initial=0) > 0.12:
            best = overlaps.argmax()
            classes = kinds[best] * np.interp(overlaps[best], [0.12, 0.35], [0, 1])
            numbers = moves_between(row[None], wanted[best, None])[0]
            places = transform(box.world_from_box, _MASK_PLACES * (row[3:6] + 2 * AROUND))
            mask = replace(truth[best], size=(*truth[best].size[:2], 99)).contains(places)
        for kind, loose in enumerate(unexplained):
            if len(loose) and not classes[kind] and box.contains(loose, 0.05).sum() > 10:
                classes[kind] = np.nan
        yield Example(crop.astype(np.float16), classes, numbers, mask)
