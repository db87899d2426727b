"""Worker tasks that generate rooms."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ..sim.generation import generate_dataset
from ..sim.recipe import Recipe
from ..sim.rooms.cameras import sample_camera
from ..sim.rooms.generate import generate_room
from ..sim.rooms.settings import RoomSettings
from ..sim.world import Thing, World
from .cluster import open_mapper
from .sources import Sources


def make_room(
    seed: int,
    settings: RoomSettings,
    sources: Sources,
    keep: Sequence[Thing],
    camera_height: tuple[float, float] | None,
) -> tuple[World, str, float, np.ndarray, list[str]]:
    """The new things, the room's kind and floor area, a camera's pose, and the names of those in `keep` that stay."""
    rng = np.random.default_rng(seed)
    room = generate_room(rng, settings, sources.open(), keep)
    pose = sample_camera(room, rng, camera_height)
    kept = [thing for thing in keep if thing in room.world.things]
    new = tuple(thing for thing in room.world.things if thing not in kept)
    x0, y0, x1, y1 = room.plan.room.bounds
    return World(new, room.world.light), room.kind, (x1 - x0) * (y1 - y0), pose, [thing.name for thing in kept]


def make_dataset(folder: Path, frames: int, recipe: Recipe, workers: int, progress: Callable[[int, int], None]) -> int:
    with open_mapper(workers) as mapper:
        return generate_dataset(folder, frames, recipe, mapper, progress)
