"""What the network should answer for a frame, and random windows of it for training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...rgbd.box import Box
from ...rgbd.frame import resample
from ...rgbd.labelled import LabelledFrame
from ...rgbd.overlap import box_array
from .grid import CELL, OUTPUT_CELL, STRIDE, Grid, cut, mirrored

WINDOW = 56
_OUTPUTS = WINDOW // STRIDE
# A cell answers for a box within this share of its size from the centre, and is not judged in a ring beyond.
_CORE, _RING, _MIN_CORE = 0.22, 1.6, 0.14


@dataclass(frozen=True)
class Example:
    """cells as in `Grid`. boxes: (N, 10) center, size, yaw in grid axes, then class, front and judged.

    front: 1 where it is known, 0 where only the box's axes are, and -1 where neither is.
    columns: (rows, columns, classes) int8 at output size: 1 where the class has points, 0 where not, -1 if unknown.
    excused: the same shape, True where a detection is not counted as false because its box may be missing.
    """

    cells: np.ndarray
    boxes: np.ndarray
    columns: np.ndarray
    excused: np.ndarray


def class_image(labelled: LabelledFrame, classes: Sequence[str], shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's index in `classes`, len(classes) for any other label, and -1 where it has none."""
    if labelled.labels is None:
        return np.full(shape, -1)
    lookup = [-1] + [classes.index(name) if name in classes else len(classes) for name in labelled.label_names[1:]]
    return np.array(lookup)[resample(labelled.labels, shape)]


def count_columns(grid: Grid, image: np.ndarray, kinds: int) -> np.ndarray:
    """(rows, columns, kinds) at output size: how many points of each value of `image` stand in each column."""
    rows, columns = grid.cells.shape[0] // STRIDE, grid.cells.shape[1] // STRIDE
    x, y = (np.floor(grid.points[..., axis] / OUTPUT_CELL).astype(np.int32) for axis in (0, 1))
    kept = grid.valid & (image >= 0) & (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    counts = np.bincount(((y * columns + x) * kinds + image)[kept], minlength=rows * columns * kinds)
    return counts.reshape(rows, columns, kinds)


def known_columns(grid: Grid, image: np.ndarray, classes: int) -> np.ndarray:
    """`Example.columns`, from a `class_image`."""
    counts = count_columns(grid, image, classes + 1)
    return np.where(counts.sum(2, keepdims=True) > 2, counts[..., :-1] > 2, -1).astype(np.int8)


def make_example(
    cells: np.ndarray, columns: np.ndarray, classes: Sequence[str], boxes: Sequence[Box], judged: Sequence[bool]
) -> Example:
    """`boxes` are in grid axes. A box that is not judged may be found or missed."""
    # A guessed yaw that the network doubts would only teach it its own habit of squaring boxes to the walls.
    fronts = [1 if box.front_known else 0 if box.score is None else -1 for box in boxes]
    facts = np.transpose([[classes.index(box.label) for box in boxes], fronts, judged])
    table = np.hstack([box_array(boxes), facts]).astype(np.float32)
    return Example(cells, table, columns, np.zeros(columns.shape, bool))


def random_window(example: Example, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A 3.5 m square, mirrored half the time. Besides the example's own maps it has, for each output cell:

    truth (10): its box, with the centre relative to the cell; core: whether it must detect that box;
    weight: its share of that box's loss.
    """
    cells, boxes, columns, excused = example.cells, example.boxes.copy(), example.columns, example.excused
    if rng.random() < 0.5:
        cells, columns, excused = mirrored(cells), columns[:, ::-1], excused[:, ::-1]
        boxes[:, 0] = cells.shape[1] * CELL - boxes[:, 0]
        boxes[:, 6] *= -1
    slack = np.array(columns.shape[:2]) - _OUTPUTS
    start = rng.integers(np.minimum(slack, 0), np.maximum(slack, 0) + 1)
    if len(boxes) and rng.random() < 0.7:
        around = boxes[rng.integers(len(boxes)), 1::-1] / OUTPUT_CELL - _OUTPUTS / 2 + rng.integers(-8, 9, 2)
        start = np.clip(around, np.minimum(slack, 0), np.maximum(slack, 0)).astype(int)
    boxes[:, :2] -= start[::-1] * OUTPUT_CELL
    window = {"inputs": cut(cells, start * STRIDE, WINDOW), "columns": cut(columns, start, _OUTPUTS, -1)}
    return window | _assign(boxes, cut(excused, start, _OUTPUTS))


def _assign(boxes: np.ndarray, excused: np.ndarray) -> dict[str, np.ndarray]:
    middles = (np.arange(_OUTPUTS, dtype=np.float32) + 0.5) * OUTPUT_CELL
    truth = np.zeros((_OUTPUTS, _OUTPUTS, 10), np.float32)
    weight = np.zeros((_OUTPUTS, _OUTPUTS), np.float32)
    nearest = np.full((_OUTPUTS, _OUTPUTS), _RING, np.float32)
    for box in boxes:
        x, y = middles - box[0], middles[:, None] - box[1]
        cos, sin = np.cos(box[6]), np.sin(box[6])
        reach = np.maximum(_CORE * box[3:5], _MIN_CORE)
        distance = np.hypot((cos * x + sin * y) / reach[0], (cos * y - sin * x) / reach[1])
        excused[..., int(box[7])] |= distance < _RING
        won = distance < nearest
        if box[9]:
            nearest[won], truth[won] = distance[won], box
            # Large boxes have more cells, and weigh more than small ones only by the root of that.
            weight[won] = np.exp(-(distance[won] ** 2) / 2) * OUTPUT_CELL / np.sqrt(reach.prod())
    truth[..., 0] -= middles
    truth[..., 1] -= middles[:, None]
    return {"truth": truth, "weight": weight, "core": nearest < 1, "excused": excused}
