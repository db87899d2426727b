"""Simulated frames for training and validation, generated as they are needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import ceil
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ...furniture.classes import CLASSES
from ...furniture.library import Library, load_library
from ...rgbd.frame import inverse, transform
from ...rgbd.labelled import LabelledFrame
from ...sim.rooms.cameras import sample_camera
from ...sim.rooms.generate import Room, generate_room
from ...sim.rooms.settings import RoomSettings
from ...sim.scan import prepare, scan
from ...sim.sensors import make_sensor
from .damage import filled_in
from .settings import TrainSettings

Item = TypeVar("Item")
_SENSOR_MIX = ("kinect_v1",) * 7 + ("xtion", "realsense_d435", "kinect_v2", "azure_kinect", "iphone_lidar", "ideal")
_WIDTH = 280
VIEWS_A_ROOM = 6
_FILLED_SHARE = 0.5
# Where anything stands anywhere, only its shape tells a toilet from a chair. Empty rooms teach the look-alikes.
_KIND_SHARES = {"any": 0.8, "mix": 0.15, "empty": 0.05}
_OWN_CLASS_SHARE = 0.6
_MOST_AT_ONCE = 64


def room_settings(settings: TrainSettings) -> RoomSettings:
    return RoomSettings(settings.rooms or "any", boxed=tuple(name for name in settings.classes if name not in CLASSES))


def simulated_frames(
    settings: TrainSettings,
    rng: np.random.Generator,
    color: bool = False,
    split: str = "train",
    views: int = VIEWS_A_ROOM,
    builtin_share: float = Library.builtin_share,
) -> Iterator[LabelledFrame]:
    """Endless small frames, `views` of each room, with raw or filled-in depth and the run's classes only."""
    library = load_library([Path(folder) for folder in settings.furniture], split, builtin_share)
    rooms = room_settings(settings)
    sensors = [make_sensor(name) for name in settings.sensors or _SENSOR_MIX]
    while True:
        kind = settings.rooms or str(rng.choice(list(_KIND_SHARES), p=list(_KIND_SHARES.values())))
        room = generate_room(rng, replace(rooms, kind=kind), library)
        stage = prepare(room.world)
        for _ in range(views):
            sensor = sensors[rng.integers(len(sensors))]
            sensor = replace(sensor, noise=sensor.noise * rng.uniform(0.6, 1.8))
            if rng.random() < 0.7:
                sensor = replace(sensor, registered=False)
            sensor = sensor.resized(min(1, _WIDTH / sensor.camera.width))
            wanted = rooms.boxed if rng.random() < _OWN_CLASS_SHARE else ()
            labelled = scan(stage, _camera_towards(room, wanted, rng), sensor, rng, color)
            frame = labelled.frame
            if rng.random() < _FILLED_SHARE:
                frame = replace(frame, depth=filled_in(frame.depth, rng))
            boxes = tuple(box for box in labelled.truth.objects or () if box.label in settings.classes)
            yield replace(labelled, frame=frame, truth=replace(labelled.truth, objects=boxes), instances=None)


def _camera_towards(room: Room, labels: Sequence[str], rng: np.random.Generator) -> np.ndarray:
    """Rooms hold few pieces of a user's own classes, so a few cameras are tried for one that faces any."""
    centers = np.reshape(
        [thing.box.center for thing in room.world.things if thing.box and thing.label in labels], (-1, 3)
    )
    for _ in range(8):
        pose = sample_camera(room, rng)
        seen = transform(inverse(pose), centers)
        if not len(centers) or (abs(seen[:, :2]) < seen[:, 2:] * [0.5, 0.4]).all(1).any():
            break
    return pose


class _Stream(IterableDataset):
    def __init__(self, source: Callable[[np.random.Generator], Iterator], seed: Sequence[int]) -> None:
        self.source, self.seed = source, seed

    def __iter__(self) -> Iterator:
        worker = get_worker_info()
        return self.source(np.random.default_rng([*self.seed, worker.id if worker else 0]))


def _unchanged(item: Item) -> Item:
    return item


def _shared(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    """Left to the queue's own thread, this copy aborts a process that ends in the middle of it."""
    return {name: torch.from_numpy(values).share_memory_() for name, values in arrays.items()}


def in_workers(
    source: Callable[[np.random.Generator], Iterator[Item]],
    seed: Sequence[int],
    workers: int,
    ahead: int = 8,
    pinned: bool = False,
) -> Iterator[Item]:
    """The items of `source`, run in that many processes with a generator each, or in this one for 0.

    Each process stops when it is `ahead` items ahead, so that should cover a few of the source's bursts.
    With `pinned`, dicts of arrays come as tensors for CUDA, through shared memory and from whichever process has one.
    """
    # Spawned, because a fork copies PyTorch's and CUDA's threads in a broken state.
    options: dict[str, Any] = {"multiprocessing_context": "spawn", "prefetch_factor": ahead} if workers else {}
    options |= {"collate_fn": _shared, "pin_memory": True, "in_order": False} if pinned else {"collate_fn": _unchanged}
    return iter(DataLoader(_Stream(source, seed), None, num_workers=workers, **options))


class Replay(Generic[Item]):
    """Recent items of a stream. Each is drawn about `reuse` times, since making one costs more than a step on it."""

    def __init__(self, stream: Iterator[Item], reuse: float, capacity: int, rng: np.random.Generator) -> None:
        self.stream, self.reuse, self.capacity, self.rng = stream, reuse, capacity, rng
        self.items: list[Item] = []
        self.owed = 0.0

    def draw(self, count: int, spare: int = 0) -> list[Item]:
        """`count` items to use, and `spare` more to choose among."""
        # While the store is small, items are not reused, or the first ones would be seen far too often.
        self.owed += count / min(self.reuse, 1 + len(self.items) / 150)
        if self.owed > 0:
            # Items made one by one between steps end up all over the heap, and pin ten times their size.
            made = ceil(max(self.owed, min(len(self.items) / 8, _MOST_AT_ONCE)))
            self.items += islice(self.stream, made)
            self.owed -= made
        del self.items[: -self.capacity]
        return [self.items[index] for index in self.rng.integers(max(len(self.items), 1), size=count + spare)]
