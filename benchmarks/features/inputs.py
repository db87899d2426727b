"""Makes the inputs that the features need, each once."""

import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import trimesh
from meshing import joined_mesh
from walkthroughs import record_walk

from semantic_pose.furniture.classes import CLASSES
from semantic_pose.furniture.library import load_library
from semantic_pose.rgbd.readers.capture import open_capture
from semantic_pose.sim.generation import generate_dataset
from semantic_pose.sim.recipe import Recipe
from semantic_pose.sim.rooms.settings import RoomSettings
from semantic_pose.sim.sensors import make_sensor

from .table import COMMAND, MODELS_A_CLASS, SEED, SET_FRAMES, WALK_FRAMES, Case

_RECIPE = Recipe(SEED, make_sensor(), views_per_room=1)


@cache
def frame(case: Case) -> None:
    recipe = replace(_RECIPE, sensor=make_sensor(size=case.image_size), room=RoomSettings("dining_room"))
    generate_dataset(case.folder / "frame", 1, recipe)


@cache
def dataset(case: Case) -> None:
    generate_dataset(case.folder / "set", SET_FRAMES * case.scale, _RECIPE)


@cache
def meshes(case: Case) -> None:
    library, rng = load_library(), np.random.default_rng(SEED)
    for label in CLASSES:
        (folder := case.folder / "meshes" / label).mkdir(parents=True)
        for number in range(MODELS_A_CLASS * case.scale):
            built = library.sample(label, rng).mesh
            trimesh.Trimesh(built.vertices, built.faces, process=False).export(folder / f"{number}.off")


@cache
def walk(case: Case) -> np.ndarray:
    return record_walk(case.folder / "walk", SEED, WALK_FRAMES * case.scale)[0]


@cache
def mesh(case: Case) -> None:
    poses = walk(case)
    vertices, faces = joined_mesh(list(open_capture(case.folder / "walk")), poses)
    trimesh.Trimesh(vertices, faces, process=False).export(case.folder / "scan.ply")


def paper(case: Case) -> None:
    """Its weights do not change its time, except that it finds nothing to fit."""
    if not case.paper_model.exists():
        words = ["train", "--recipe", "paper", "--steps", "1", "--out", str(case.paper_model)]
        subprocess.run([*COMMAND, *words], check=True, stdout=subprocess.DEVNULL)
