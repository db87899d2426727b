"""Generating a data set: rooms, views of them, and their files.

Each room and each view has its own random stream, keyed by the seed and its number. So a frame is the same whichever
worker makes it, and whatever was made before.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ..furniture.library import Library, load_library
from ..rgbd.dataset import MANIFEST, encode_frame, encode_meshes, frame_names, write_files, write_header
from ..rgbd.errors import InputError
from ..rgbd.frame import inverse, transform
from .manifest import check_folder, describe
from .recipe import Recipe
from .rooms.cameras import sample_camera
from .rooms.generate import generate_room, room_labels
from .scan import prepare, scan

MOST_FRAMES = 1_000_000

Files = dict[str, bytes]

# The library that this process last used, under its set's settings. Listing a large one costs more than a room.
_libraries: dict[str, Library] = {}


def generate_dataset(
    folder: Path | str,
    frames: int,
    recipe: Recipe,
    mapper: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]] = map,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Makes those of the first `frames` frames that the folder lacks, and returns how many that was.

    `mapper` is `map`, or one from `jobs.cluster`. Workers return bytes, and only this process writes.
    """
    if not 1 <= frames <= MOST_FRAMES:
        raise InputError(f"frames {frames}: must be from 1 to {MOST_FRAMES:,}")
    folder, library = Path(folder), _load_library(recipe)
    manifest = describe(recipe, library)
    check_folder(folder, manifest)
    _libraries.clear()
    _libraries[json.dumps(manifest)] = library
    label_names = ("unlabelled", *room_labels(recipe.room, library))
    whole = _tidy(folder, recipe)
    missing = [number for number in range(frames) if _name(number) not in whole]
    tasks = (list(numbers) for _, numbers in groupby(missing, lambda number: number // recipe.views_per_room))
    # Workers may have another working folder.
    rules = recipe.room.rules and Path(recipe.room.rules).resolve()
    folders = tuple(Path(path).resolve() for path in recipe.furniture)
    recipe = replace(recipe, room=replace(recipe.room, rules=rules), furniture=folders)

    done = frames - len(missing)
    if progress:
        progress(done, frames)
    for index, (meshes, views) in enumerate(mapper(partial(_scan_room, recipe, manifest, label_names), tasks)):
        if index == 0:
            # Not before a room exists, so that a mistake in the rules or the furniture leaves no folder behind.
            check_folder(folder, manifest)
            write_files(folder, {MANIFEST: json.dumps(manifest, indent=2).encode()})
            write_header(folder, recipe.sensor.intrinsics, label_names)
        write_files(folder, meshes)
        for files in views:
            write_files(folder, files)
            done += 1
            if progress:
                progress(done, frames)
    return len(missing)


def _name(number: int) -> str:
    return f"{number:06}"


def _load_library(recipe: Recipe) -> Library:
    return load_library(recipe.furniture, recipe.split, recipe.builtin_share, recipe.meshes)


def _tidy(folder: Path, recipe: Recipe) -> set[str]:
    """Removes the unfinished files of a killed run, and returns the names of the frames that have all of theirs."""
    if (folder / MANIFEST).exists():
        for path in [*folder.glob(".*.partial"), *folder.glob("*/.*.partial")]:
            path.unlink(missing_ok=True)
    kinds = ("color", "depth", "labels", "instances", *["intensity"] * recipe.intensity)
    return set(frame_names(folder)).intersection(*({path.stem for path in folder.glob(f"{kind}/*")} for kind in kinds))


def _scan_room(
    recipe: Recipe, manifest: dict[str, Any], label_names: tuple[str, ...], numbers: list[int]
) -> tuple[Files, list[Files]]:
    """The file of one room's meshes, and the files of each of these frames of it."""
    key = json.dumps(manifest)
    if (library := _libraries.get(key)) is None:
        library = _load_library(recipe)
        if describe(recipe, library) != manifest:
            raise InputError("workers: one has another release of Semantic Pose, other rules or other furniture files")
        _libraries.clear()
        _libraries[key] = library
    room_number = numbers[0] // recipe.views_per_room
    room = generate_room(_stream(recipe.seed, room_number), recipe.room, library)
    stage = prepare(room.world, label_names)
    views = []
    for number in numbers:
        rng = _stream(recipe.seed, room_number, number % recipe.views_per_room)
        scanned = scan(stage, sample_camera(room, rng, recipe.camera_height), recipe.sensor, rng, name=_name(number))
        scanned = replace(scanned, truth=replace(scanned.truth, extra={"room": room_number, "room_kind": room.kind}))
        views.append(encode_frame(scanned, label_names, scanned.intensity if recipe.intensity else None))
    shapes = []
    for box, thing in zip(stage.boxes, stage.boxed, strict=True):
        used, faces = np.unique(stage.faces[stage.face_things[:-1] == thing], return_inverse=True)
        shapes.append((transform(inverse(box.world_from_box), stage.vertices[used]), faces.reshape(-1, 3)))
    return encode_meshes(room_number, shapes), views


def _stream(seed: int, *numbers: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=numbers))
