"""A Blender collection as a source of furniture."""

from functools import partial

import bpy

from ..furniture.mesh import Mesh
from ..furniture.placed import world_from_model
from ..rgbd.errors import InputError
from ..rgbd.frame import inverse
from .reading import collection_class, read_things


def read_sources(context: bpy.types.Context, collection: bpy.types.Collection) -> dict[str, dict[str, Mesh]]:
    """Its pieces by class and name, in metres, turned as they stand but for their rotation about Z.

    A piece with no class takes the name of the innermost collection that it is in.
    """
    # A scene of its own evaluates the collection even where the user keeps it hidden, excluded or unlinked.
    scene = bpy.data.scenes.new("Furniture Sources")
    try:
        scene.unit_settings.scale_length = context.scene.unit_settings.scale_length
        for obj in collection.all_objects:
            scene.collection.objects.link(obj)
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            things = read_things(context, lambda _: True, partial(_class_in, collection))
    finally:
        bpy.data.scenes.remove(scene)
    sources: dict[str, dict[str, Mesh]] = {}
    for thing in things:
        if thing.box:
            own_from_world = inverse(world_from_model(thing.box))
            sources.setdefault(thing.label, {})[thing.name] = thing.mesh.moved(own_from_world @ thing.world_from_mesh)
    if not sources:
        raise InputError(f"{collection.name}: the collection has no meshes")
    return sources


def _class_in(sources: bpy.types.Collection, collection: bpy.types.Collection) -> str | None:
    is_source = collection == sources or collection in sources.children_recursive
    return collection_class(collection) or (collection.name if is_source else None)
