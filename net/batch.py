"""Detection on many inputs. A bad frame is reported, and the rest are finished."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..furniture.library import Library
from ..rgbd.box import upright_pose
from ..rgbd.errors import InputError
from ..rgbd.files import replacing
from ..rgbd.frame import Frame
from ..rgbd.levelling import level
from ..rgbd.readers.capture import Capture
from ..rgbd.readers.options import ReadOptions
from ..rgbd.readers.scans import read_scan
from ..rgbd.result import Result
from .detector import fit_likely, load_detector
from .fusion.objects import Sightings
from .fusion.room import Room, detect_room
from .fusion.tubes import WEAKEST_LINKED
from .fusion.walk import Walk, level_walk
from .outputs import HEAT_MAP_SUFFIXES, MASK_SUFFIX, PICTURE_SUFFIX, Job

# Another process has to open the capture again for each task, so it gets several frames at a time.
_FRAMES_A_TASK = 12


@dataclass(frozen=True)
class Settings:
    model: Path | str | None = None
    min_score: float | None = None
    fast: bool = False
    align_walls: bool = False
    picture: bool = False
    masks: bool = False
    library: Library | None = None

    @property
    def suffixes(self) -> list[str]:
        """The endings of each frame's files. This loads the model, which may add its own."""
        heat_maps = HEAT_MAP_SUFFIXES if hasattr(load_detector(self.model), "heat_maps") else ()
        return [".json", *[PICTURE_SUFFIX] * self.picture, *[MASK_SUFFIX] * self.masks, *heat_maps]


@dataclass(frozen=True)
class Outcome:
    """A frame (with its `index`) or a `room`, and the `file` that its result went to; or else an `error`."""

    job: Job
    file: Path | None = None
    result: Result | None = None
    index: int | None = None
    room: Room | None = None
    error: str | None = None
    warnings: Sequence[str] = ()


# Each frame's index, its pose in a walk, and whether it is a key frame.
_Task = tuple[Capture, list[tuple[int, np.ndarray | None, bool]]]


@dataclass(frozen=True)
class _Answer:
    """A frame's result or error, and its images by suffix. A key frame also has what fusion needs of it."""

    result: Result | str
    images: dict[str, bytes] = field(default_factory=dict)
    sighting: Result | None = None
    warnings: Sequence[str] = ()


def run_batch(
    jobs: Sequence[Job],
    options: ReadOptions,
    settings: Settings,
    mapper: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]] = map,
) -> Iterator[Outcome]:
    """Writes each result as it comes, and yields one outcome for each frame and each room."""
    if settings.model and Path(settings.model).is_dir():  # for workers with another working folder
        settings = replace(settings, model=Path(settings.model).absolute())
    walks: dict[int, Walk | str] = {}
    size = 1 if mapper is map else _FRAMES_A_TASK

    def tasks() -> Iterator[_Task]:
        for number, job in enumerate(jobs):
            if job.capture is None:
                continue
            poses: list[np.ndarray | None] = [None] * len(job.stems)
            keys: list[int] = []
            if job.room:
                try:
                    walks[number] = walk = level_walk(job.capture, settings.align_walls)
                    poses, keys = walk.poses, walk.keys
                except InputError as error:
                    walks[number] = str(error)
            frames = [(index, pose, index in keys) for index, pose in enumerate(poses)]
            yield from ((job.capture, frames[start : start + size]) for start in range(0, len(frames), size))

    answers = (answer for some in mapper(partial(_detect_frames, settings), tasks()) for answer in some)
    for number, job in enumerate(jobs):
        known = {}
        for (index, stem), answer in zip(enumerate(job.stems), answers, strict=False):
            if isinstance(answer.result, str):
                yield Outcome(job, error=answer.result)
                continue
            if answer.sighting:
                known[index] = answer.sighting
            for suffix, data in answer.images.items():
                _write(job.folder / (stem + suffix), data)
            yield Outcome(job, _write_result(job, stem, answer.result), answer.result, index, warnings=answer.warnings)
        if job.room:
            try:
                room = _fuse(job, walks.pop(number, None), known, options, settings)
            except InputError as error:
                yield Outcome(job, error=str(error))
            else:
                yield Outcome(job, _write_result(job, job.room, room.result), room.result, room=room)


def _detect_frames(settings: Settings, task: _Task) -> list[_Answer]:
    capture, frames = task
    detector, answers = load_detector(settings.model), []
    threshold = detector.min_score if settings.min_score is None else settings.min_score
    for index, pose, is_key in frames:
        try:
            frame = capture[index]
        except InputError as error:
            answers.append(_Answer(str(error)))
            continue
        if pose is None and settings.align_walls:
            levelled = level(frame)
            pose = upright_pose(-levelled.wall_yaw) @ levelled.world_from_camera
        found = detector.detect(frame, min(threshold, WEAKEST_LINKED) if is_key else threshold, settings.fast, pose)
        result = found.above(threshold)
        if not settings.fast:
            result = fit_likely(detector, frame, result, settings.library)
        sighting = found.above(WEAKEST_LINKED) if is_key else None
        answers.append(_Answer(result, _images(frame, result, settings), sighting, capture.warnings))
    return answers


def _images(frame: Frame, result: Result, settings: Settings) -> dict[str, bytes]:
    images: dict[str, bytes] = {}
    if heat_maps := getattr(load_detector(settings.model), "heat_maps", None):
        files = heat_maps(frame, result.world_from_camera).files(frame)
        images |= {f".{ending}": data for ending, data in files.items()}
    if settings.picture:
        from ..sim.picture import draw_result

        images[PICTURE_SUFFIX] = _encoded(draw_result(frame, result, settings.library), "JPEG", quality=90)
    if settings.masks:
        from .fit.masks import instance_masks

        masks = instance_masks(frame, result, settings.library)
        images[MASK_SUFFIX] = _encoded(Image.fromarray(masks), "PNG", compress_level=1)
    return images


def _encoded(image: Image.Image, kind: str, **choices: int) -> bytes:
    image.save(data := io.BytesIO(), kind, **choices)
    return data.getvalue()


def _fuse(job: Job, walk: Walk | str | None, known: Sightings, options: ReadOptions, settings: Settings) -> Room:
    if isinstance(walk, str):
        raise InputError(walk)
    detector = load_detector(settings.model)
    shared: dict[str, Any] = {"min_score": settings.min_score, "fast": settings.fast, "library": settings.library}
    if job.capture:
        return detect_room(job.capture, detector, walk=walk, known=known, **shared)
    from .fusion.scanned import detect_scanned

    scan = read_scan(job.path, options)
    shared |= {"gravity": options.gravity, "align_walls": settings.align_walls, "name": str(job.path)}
    return detect_scanned(scan.vertices, scan.faces, detector, colors=scan.colors, **shared)


def _write_result(job: Job, stem: str, result: Result) -> Path:
    return _write(job.folder / f"{stem}.json", json.dumps(result.to_json()).encode() + b"\n")


def _write(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial_file:
        partial_file.write_bytes(data)
    return path
