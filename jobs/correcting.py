"""Worker tasks behind the corrections: fitting one piece again, adding one, and saving the outcome."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..furniture.catalog import styles
from ..furniture.classes import CLASSES, SUPPORTED, SYMMETRIC
from ..furniture.placed import with_model
from ..furniture.sizes import mean_size
from ..net.detector import load_detector
from ..net.fit.masks import instance_masks
from ..net.fit.scene import refit
from ..rgbd.box import Box, Vector, vector
from ..rgbd.dataset import write_frame
from ..rgbd.frame import Frame, inverse, transform
from ..rgbd.labelled import LabelledFrame
from ..rgbd.result import Result
from .scanning import free_names
from .sources import Sources, used_models
from .survey import Findings


def refit_box(frame: Frame | None, result: Result, sources: Sources, next_style: str | None = None) -> Findings:
    """Fits the last of `result.objects`, in the style after `next_style` if that is given."""
    library, (*others, box) = sources.open(), result.objects or ()
    style = None
    if next_style is not None:
        names = [*styles(box.label), *(own.name for own in library.models.get(box.label, ()))]
        style = names[(names.index(next_style) + 1) % len(names) if next_style in names else 0]
    if frame:
        box = refit(frame, result, len(others), library, style)
    elif style:
        box = with_model(box, style=style, shape={})
    return Findings((box,), models=used_models((box,), library))


def add_box(
    frame: Frame | None, result: Result, point: Vector, label: str, model: Path | None, sources: Sources
) -> Findings:
    """An object at a point of the cloud: where the detector saw a trace of its class, or else of the usual size."""
    traces: tuple[Box, ...] = ()
    if frame:
        traces = load_detector(model).detect(frame, 0.01, False, result.world_from_camera).objects or ()
    box = next((box for box in traces if box.label == label and box.contains(np.array(point), 0.1)), None)
    if box is None:
        size, (x, y) = mean_size(label), point[:2] - result.world_from_camera[:2, 3]
        yaw = float(np.arctan2(-x, y))
        behind = 0.3 * size[1] * np.array([-np.sin(yaw), np.cos(yaw)])
        height = point[2] if label in SUPPORTED else size[2] / 2
        box = Box(label, vector((*(point[:2] + behind), height)), size, yaw)
    return refit_box(frame, replace(result, objects=(*(result.objects or ()), replace(box, score=1.0))), sources)


def points_of(
    frame: Frame | None, result: Result, points: np.ndarray, numbers: list[int], sources: Sources
) -> np.ndarray:
    """Which points of the cloud belong to the objects with these numbers, from 1."""
    if frame is None:
        boxes = [box for number, box in enumerate(result.objects or (), 1) if number in numbers]
        return np.any([box.contains(points, 0.03) for box in boxes], axis=0) & (points[:, 2] > 0.04)
    pixels = frame.intrinsics.project(transform(inverse(result.world_from_camera), points))
    columns, rows = np.rint(pixels).astype(int).T
    owned = np.isin(instance_masks(frame, result, sources.open()), numbers)
    return owned[rows.clip(0, len(owned) - 1), columns.clip(0, owned.shape[1] - 1)]


def save_labelled(frame: Frame, result: Result, name: str, folder: Path, sources: Sources) -> str:
    """Adds the frame to a data set with its boxes as the truth, and returns its name there."""
    boxes = [
        Box(box.label, box.center, box.size, box.yaw, front_known=box.label not in SYMMETRIC)
        for box in result.objects or ()
    ]
    names = tuple(dict.fromkeys(("unlabelled", *CLASSES, *(box.label for box in boxes))))
    instances = instance_masks(frame, result, sources.open())
    labels = np.array([0, *(names.index(box.label) for box in boxes)]).take(instances)
    frame = replace(frame, name=next(free_names(folder, name)))
    write_frame(folder, LabelledFrame(frame, Result(result.world_from_camera, tuple(boxes)), names, labels, instances))
    return frame.name
