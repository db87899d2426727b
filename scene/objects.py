"""Adding, selecting and removing objects."""

from collections.abc import Iterable

import bpy
import numpy as np
from mathutils import Matrix

from .records import KEY, role_of


def add_collection(scene: bpy.types.Scene, name: str) -> bpy.types.Collection:
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


def add_object(
    collection: bpy.types.Collection, name: str, data: bpy.types.ID | None, pose: np.ndarray
) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.matrix_basis = Matrix(pose.tolist())
    collection.objects.link(obj)
    return obj


def add_child(parent: bpy.types.Object, name: str, data: bpy.types.ID | None, pose: np.ndarray) -> bpy.types.Object:
    obj = add_object(parent.users_collection[0], name, data, pose)
    obj.parent = parent
    return obj


def scene_from_metres(scene: bpy.types.Scene) -> np.ndarray:
    return np.diag(1 / metres_from_scene(scene).diagonal())


def metres_from_scene(scene: bpy.types.Scene) -> np.ndarray:
    return np.diag([*[scene.unit_settings.scale_length] * 3, 1])


def as_array(matrix: Matrix) -> np.ndarray:
    return np.array(matrix, float)


def activate(context: bpy.types.Context, obj: bpy.types.Object, selected: Iterable[bpy.types.Object] = ()) -> None:
    """A cloud is made active without being selected, because outlines around all its holes would hide it."""
    for other in context.selected_objects:
        other.select_set(False)
    context.view_layer.update()
    if obj.name in context.view_layer.objects:
        context.view_layer.objects.active = obj
    for other in selected:
        if other.name in context.view_layer.objects:
            other.select_set(True)


def select_only(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    activate(context, obj, [obj])


def remove(objects: Iterable[bpy.types.Object]) -> None:
    """Removes objects, and the data that nothing else uses."""
    doomed: set[bpy.types.ID] = set(objects)
    while doomed:
        used = {block for owner in doomed for block in _blocks_used_by(owner) if block} - doomed
        bpy.data.batch_remove(doomed)
        doomed = {block for block in used if block.users == 0}


def _blocks_used_by(block: bpy.types.ID) -> list[bpy.types.ID | None]:
    if isinstance(block, bpy.types.Object):
        groups = [modifier.node_group for modifier in block.modifiers if modifier.type == "NODES"]
        record = block[KEY] if role_of(block) else {}
        held = [*record.get("images", {}).values(), *record.get("models", {}).values()]
        return [block.data, block.animation_data and block.animation_data.action, *groups, *held]
    if isinstance(block, bpy.types.Mesh):
        return list(block.materials)
    if isinstance(block, bpy.types.Camera):
        return [background.image for background in block.background_images]
    if isinstance(block, bpy.types.Material) and block.node_tree:
        return [node.image for node in block.node_tree.nodes if node.type == "TEX_IMAGE"]
    if isinstance(block, bpy.types.GeometryNodeTree):
        return [node.inputs["Material"].default_value for node in block.nodes if node.type == "SET_MATERIAL"]
    return []
