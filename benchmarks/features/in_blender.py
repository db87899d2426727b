"""The features through their operators. Each function prepares a case, and returns the call to time."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import bpy

import semantic_pose
from semantic_pose.scene.objects import select_only

from .table import GENERATED_FRAMES, SEED, Case

Call = Callable[[], object]
_register = cache(semantic_pose.register)


def _operators() -> Any:
    """Loading an empty file would end the worker, and the times are for a warm one."""
    _register()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    bpy.data.orphans_purge(do_recursive=True)
    return bpy.ops.semantic_pose


def room(case: Case) -> Call:
    return partial(_operators().generate_room, seed=SEED, kind="classroom", size=case.room_size)


def scan(case: Case) -> Call:
    _operators().generate_room(seed=SEED, kind="living_room")
    return partial(bpy.ops.semantic_pose.simulate_kinect, resolution=case.image_size)


def generate(case: Case) -> Call:
    frames = GENERATED_FRAMES * case.scale
    return partial(_operators().generate_dataset, directory=str(case.new_folder()), frames=frames, seed=SEED, workers=1)


def read(case: Case) -> Call:
    return partial(_operators().import_capture, filepath=str(case.depth_file))


def detect(case: Case, **options: Any) -> Call:
    read(case)()
    return partial(bpy.ops.semantic_pose.detect_furniture, **options)


def detect_fast(case: Case) -> Call:
    return detect(case, fast=True)


def detect_paper(case: Case) -> Call:
    return detect(case, model=str(case.paper_model))


def own_furniture(case: Case) -> Call:
    call = detect(case, own_models=True)
    bpy.context.scene.semantic_pose.room.source_folder = str(case.folder / "meshes")
    return call


def refit(case: Case) -> Call:
    detect(case)()
    select_only(bpy.context, bpy.context.selected_objects[0])
    return bpy.ops.semantic_pose.refit


def save_labelled(case: Case) -> Call:
    detect(case)()
    return partial(bpy.ops.semantic_pose.save_labelled, directory=str(case.new_folder()))


def walk(case: Case) -> Call:
    operators = _operators()
    return lambda: (operators.import_folder(directory=str(case.folder / "walk")), operators.detect_furniture())


def scanned_mesh(case: Case) -> Call:
    operators = _operators()
    bpy.ops.wm.ply_import(filepath=str(case.folder / "scan.ply"))
    return operators.detect_in_selected


def demo(_: Case) -> Call:
    return _operators().try_sample
