"""Loading a model of any pipeline, and what all detectors do alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np

from ..furniture.library import Library
from ..rgbd.box import Box
from ..rgbd.errors import InputError
from ..rgbd.frame import Frame
from ..rgbd.result import Result
from .model import PIPELINES, ModelInfo, model_folder, read_info

# The lowest score worth asking for. Average precision needs the doubtful detections too.
LOW_SCORE = 0.01
# A frame can have dozens of weaker boxes, nearly all false, and fitting them would take most of the time.
_FIT_FROM = 0.2

# A box, whatever its own label and score, and a score for each class.
Opinion = tuple[Box, dict[str, float]]


class Overview(ABC):
    """Gathers the views of one room, to detect in all of them at once. No frame is kept."""

    @abstractmethod
    def add(self, frame: Frame, world_from_camera: np.ndarray) -> None: ...

    @abstractmethod
    def opinions(self, hints: Sequence[Box]) -> list[Opinion]:
        """On each of the `hints`, whose box it may correct, and on whatever else may be an object. They may overlap."""


class Detector(ABC):
    def __init__(self, info: ModelInfo) -> None:
        self.classes = info.classes
        self.min_score = info.min_score

    @abstractmethod
    def detect(
        self,
        frame: Frame,
        min_score: float | None = None,
        fast: bool = False,
        world_from_camera: np.ndarray | None = None,
    ) -> Result:
        """Objects by falling score. A `world_from_camera` with Z up and the floor at 0 replaces levelling."""

    @abstractmethod
    def answer_rectangles(self, frame: Frame, rectangles: np.ndarray) -> tuple[np.ndarray, Sequence[Box | None]]:
        """world_from_camera, and the object in each of (N, 4) depth image rectangles: left, top, right, bottom."""

    def overview(self, wall_yaw: float) -> Overview | None:
        """None for a pipeline that reads only one image at a time."""
        return None


def detect_and_fit(
    detector: Detector,
    frame: Frame,
    min_score: float | None = None,
    fast: bool = False,
    world_from_camera: np.ndarray | None = None,
    library: Library | None = None,
    fit_from: float = _FIT_FROM,
) -> Result:
    """The whole job on one frame: boxes and, unless `fast`, the room's shell and a model for each likely box."""
    result = detector.detect(frame, min_score, fast, world_from_camera)
    return result if fast else fit_likely(detector, frame, result, library, fit_from)


def fit_likely(
    detector: Detector, frame: Frame, result: Result, library: Library | None, fit_from: float = _FIT_FROM
) -> Result:
    from .fit.scene import fit_scene  # Its kernels take a while to load.

    boxes = result.objects or ()
    likely = tuple(box for box in boxes if (box.score or 0) >= min(fit_from, detector.min_score))
    fitted = fit_scene(frame, replace(result, objects=likely), library)
    return replace(fitted, objects=(*(fitted.objects or ()), *boxes[len(likely) :]))


def load_detector(model: Path | str | None = None) -> Detector:
    """`model` is a folder, or "default" or "synthetic" for a shipped model. It stays loaded until its files change."""
    folder = model_folder(model).resolve()
    return _load(folder, tuple(path.stat().st_mtime_ns for path in sorted(folder.glob("*.onnx"))))


@lru_cache(maxsize=2)
def _load(folder: Path, _versions: tuple[int, ...]) -> Detector:
    info = read_info(folder)
    if info.pipeline not in PIPELINES:
        raise InputError(f"{folder}: the pipeline {info.pipeline!r} needs a newer Semantic Pose")
    return import_module(f".{info.pipeline}.detector", __package__).load(folder, info)
