"""Streams of training examples, from simulated and from real frames."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.spatial.transform import Rotation

from ...rgbd.box import Box, upright_pose, vector
from ...rgbd.dataset import Dataset
from ...rgbd.frame import inverse
from ...rgbd.labelled import LabelledFrame
from ...rgbd.levelling import Surface, level_surface, sample_surface
from ..runtime import Network
from ..training.damage import with_holes
from ..training.frames import VIEWS_A_ROOM, simulated_frames
from ..training.scans import labelled_views_of_scan
from ..training.settings import TrainSettings
from .grid import CELL, STRIDE, cut, encode, facing_wall_yaw
from .mosaic import as_patch, extent, joined
from .proposals import propose
from .pseudo import label_frame
from .targets import Example, class_image, count_columns, known_columns, make_example

# Less of an object than this is too little to demand a detection.
_MIN_SHARE_OF_IMAGE, _MIN_VISIBLE = 0.002, 0.08
_EXCUSED_CELLS = 9
_SPREAD = 0.06
_DRIFT = 0.012
_SCANNED_SHARE, _VIEWS_A_SCAN = 0.1, 12


def simulated_examples(settings: TrainSettings, rng: np.random.Generator) -> Iterator[Example]:
    """Each room's views one by one, and then all of them joined, as a walk-through or a scan shows a room."""
    frames = simulated_frames(settings, rng)
    while True:
        room = list(islice(frames, VIEWS_A_ROOM))
        if not settings.sensors and rng.random() < _SCANNED_SHARE:
            room = labelled_views_of_scan(room, _VIEWS_A_SCAN, rng) or room
        views = [(labelled, sample_surface(labelled.frame)) for labelled in room]
        for labelled, surface in views:
            boxes = labelled.truth.objects or ()
            judged = [is_clear(box, labelled.frame.depth.size) for box in boxes]
            if any(judged) or rng.random() < 0.6:
                pose = labelled.truth.world_from_camera
                yield _varied_example(labelled, surface, pose, settings.classes, boxes, judged, rng)
        yield _joined_example(views, settings.classes, rng)


def is_clear(box: Box, pixels: int) -> bool:
    return box.extra["visible_pixels"] > _MIN_SHARE_OF_IMAGE * pixels and box.extra["visible_fraction"] > _MIN_VISIBLE


def real_examples(
    settings: TrainSettings, teacher: Network, rng: np.random.Generator, variants: int
) -> Iterator[Example]:
    """`variants` of each frame. One without boxes gets the teacher's, found before any damage is done to it."""
    classes = settings.classes
    frames = [(dataset, index) for dataset in map(Dataset, map(Path, settings.real)) for index in range(len(dataset))]
    while True:
        for choice in rng.permutation(len(frames)):
            dataset, index = frames[choice]
            labelled = dataset[index]
            surface = sample_surface(labelled.frame)
            pose = level_surface(surface).world_from_camera
            unexplained = None
            if labelled.truth.objects is None:
                grid = encode(labelled.frame, surface, pose)
                image = class_image(labelled, classes, grid.valid.shape)
                labels = label_frame(propose(teacher, grid.cells), grid, image, classes)
                sure, doubtful, unexplained = labels.sure, labels.doubtful, labels.unexplained
                world_from_boxes = inverse(grid.grid_from_world)
            else:
                sure, doubtful = [box for box in labelled.truth.objects if box.label in classes], []
                world_from_boxes = pose @ np.linalg.inv(labelled.truth.world_from_camera)
            boxes = [box.moved(world_from_boxes) for box in sure + doubtful]
            judged = [True] * len(sure) + [False] * len(doubtful)
            for _ in range(variants):
                view = labelled, surface
                if rng.random() < 0.3:
                    depth = with_holes(labelled.frame.depth, labelled.frame.intrinsics.fx, rng)
                    damaged = replace(labelled.frame, depth=depth)
                    view = replace(labelled, frame=damaged), sample_surface(damaged)
                yield _varied_example(*view, pose, classes, boxes, judged, rng, unexplained, spread=0.08)


def _varied_example(
    labelled: LabelledFrame,
    surface: Surface,
    world_from_camera: np.ndarray,
    classes: Sequence[str],
    boxes: Sequence[Box],
    judged: Sequence[bool],
    rng: np.random.Generator,
    unexplained: np.ndarray | None = None,
    spread: float = _SPREAD,
) -> Example:
    stretch = random_stretch(surface, world_from_camera, spread, rng)
    grid = encode(labelled.frame, surface, tilted(stretch @ world_from_camera, rng), wall_yaw=0)
    boxes = [stretched(box, grid.grid_from_world @ stretch) for box in boxes]
    columns = known_columns(grid, class_image(labelled, classes, grid.valid.shape), len(classes))
    example = make_example(grid.cells, columns, classes, boxes, judged)
    if unexplained is None:
        return example
    loose = count_columns(grid, unexplained, len(classes) + 1)[..., :-1] > 8
    return replace(example, excused=maximum_filter(loose, (_EXCUSED_CELLS, _EXCUSED_CELLS, 1)))


def _joined_example(
    views: Sequence[tuple[LabelledFrame, Surface]], classes: Sequence[str], rng: np.random.Generator
) -> Example:
    stretch = random_stretch(views[0][1], views[0][0].truth.world_from_camera, _SPREAD, rng)
    stretch = upright_pose(rng.integers(4) * np.pi / 2) @ stretch
    patches, columns, boxes = [], [], {}
    judged: dict[int, bool] = {}
    for labelled, surface in views:
        drift = upright_pose(0, vector(rng.normal(0, _DRIFT, 3)))
        pose = drift @ stretch @ labelled.truth.world_from_camera
        grid = encode(labelled.frame, surface, tilted(pose, rng), wall_yaw=0)
        patches.append(as_patch(grid, pose))
        columns.append(known_columns(grid, class_image(labelled, classes, grid.valid.shape), len(classes)))
        for box in labelled.truth.objects or ():
            key = box.extra["id"]
            boxes[key], judged[key] = box, judged.get(key, False) or is_clear(box, labelled.frame.depth.size)
    start, size = extent(patches)
    known = [
        cut(own, (start - patch.corner) // STRIDE, size // STRIDE, -1)
        for patch, own in zip(patches, columns, strict=True)
    ]
    stretch[:2, 3] -= start[::-1] * CELL
    moved = [stretched(box, stretch) for box in boxes.values()]
    return make_example(joined(patches, start, size), np.max(known, 0), classes, moved, list(judged.values()))


def random_stretch(
    surface: Surface, world_from_camera: np.ndarray, spread: float, rng: np.random.Generator
) -> np.ndarray:
    """Squares the scene to its walls and stretches it along them by about `spread`, with errors like levelling's."""
    world_from_walls = upright_pose(facing_wall_yaw(surface, world_from_camera))
    factors = np.exp(rng.normal(0, [spread, spread, 0.6 * spread, 0]))
    stretch = np.diag(factors) @ inverse(world_from_walls)
    stretch[2, 3] = rng.normal(0, 0.012 if rng.random() < 0.88 else 0.1)
    turn = rng.normal(0, rng.choice([0.02, 0.15, 0.6], p=[0.65, 0.2, 0.15]))
    return upright_pose(turn) @ stretch


def tilted(world_from_camera: np.ndarray, rng: np.random.Generator, angle: float = 0.005) -> np.ndarray:
    pose = world_from_camera.copy()
    pose[:3, :3] = Rotation.from_rotvec([*rng.normal(0, angle, 2), 0]).as_matrix() @ pose[:3, :3]
    return pose


def stretched(box: Box, stretch: np.ndarray) -> Box:
    lengths = np.linalg.norm((stretch @ box.world_from_box)[:3, :3], axis=0)
    return replace(box.moved(stretch), size=vector(lengths * box.size))
