"""Generate Room, Reshuffle and Generate Data Set."""

from typing import Any

import bpy

from ..rgbd.errors import InputError
from ..scene.finding import room_of
from ..scene.records import KEY, role_of
from .arguments import as_path, chosen, furniture_sources, make_sensor, room_settings
from .options import DatasetOptions, RoomOptions, SensorOptions, title_of
from .running import JobOperator, Steps


def _heights(sensor: Any) -> tuple[float, float] | None:
    return (sensor.camera_height,) * 2 if sensor.camera_height else None


def _generate(options: Any, selected: set[bpy.types.Object]) -> Steps:
    from ..scene.reading import read_things
    from ..scene.rooms import add_room_camera, set_room
    from ..scene.viewport import look_through, show_colors, views

    context = bpy.context
    sensor_options = context.scene.semantic_pose.sensor
    sensor, uids = make_sensor(sensor_options), {obj.name: obj.session_uid for obj in context.scene.objects}
    settings = {"settings": room_settings(options), "sources": furniture_sources(context, options)}
    keep = read_things(context, selected.__contains__) if selected else ()
    wanted = {"seed": options.seed, "keep": keep, "camera_height": _heights(sensor_options)}
    world, kind, area, pose, kept = yield "rooms:make_room", {**settings, **wanted}
    room = set_room(context.scene, world, title_of(kind), area, {uids.get(name) for name in kept})
    room[KEY]["kind"] = kind
    add_room_camera(context.scene, room, pose, sensor.intrinsics, sensor.shape)
    for view in views([context.screen]):
        show_colors(view)
        look_through(view, context.scene.camera)
        # Walls face inwards, so orbiting out of the room still looks into it. Others' meshes may face any way.
        view.shading.show_backface_culling = not options.source_folder


class SEMANTIC_POSE_OT_generate_room(JobOperator, RoomOptions, bpy.types.Operator):
    """Generate a furnished, cluttered room with a light and a camera, in place of the last one"""

    bl_idname = "semantic_pose.generate_room"
    bl_label = "Generate Room"

    def steps(self) -> Steps:
        return _generate(chosen(self, bpy.context.scene.semantic_pose.room), set())


class SEMANTIC_POSE_OT_reshuffle_room(JobOperator, bpy.types.Operator):
    """Generate the next seed's room of the same type around the selected objects, which stay where they are"""

    bl_idname = "semantic_pose.reshuffle_room"
    bl_label = "Keep Selected, Reshuffle"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if room_of(context.scene) else "Generate a room first"

    def steps(self) -> Steps:
        context = bpy.context
        options = chosen(self, context.scene.semantic_pose.room)
        options.seed += 1
        if options.kind == "any" and not options.rules:
            options.kind = room_of(context.scene)[KEY]["kind"]
        selected = {obj for obj in context.selected_objects if role_of(obj) in (None, "generated")}
        yield from _generate(options, selected)
        context.scene.semantic_pose.room.seed = options.seed


class SEMANTIC_POSE_OT_generate_dataset(JobOperator, DatasetOptions, RoomOptions, SensorOptions, bpy.types.Operator):
    """Write labelled frames of many rooms, with the Room and Sensor settings. Run it again to resume"""

    bl_idname = "semantic_pose.generate_dataset"
    bl_label = "Generate Data Set"
    bl_options: set[str] = set()

    def steps(self) -> Steps:
        from ..sim.recipe import Recipe

        settings = bpy.context.scene.semantic_pose
        options, room, sensor = (chosen(self, group) for group in (settings.dataset, settings.room, settings.sensor))
        folder = as_path(options.directory)
        if folder is None:
            raise InputError("Folder: choose where the data set goes")
        sources = furniture_sources(bpy.context, room)
        recipe = Recipe(
            seed=room.seed,
            sensor=make_sensor(sensor),
            room=room_settings(room),
            camera_height=_heights(sensor),
            furniture=(sources.folder,) if sources.folder else (),
            builtin_share=sources.builtin_share,
            meshes=sources.meshes,
        )
        wanted = {"folder": folder, "frames": options.frames, "workers": options.workers}
        made = yield "rooms:make_dataset", {**wanted, "recipe": recipe}
        self.report({"INFO"}, f"{folder}: {options.frames} frames, {made} of them new")


CLASSES = (SEMANTIC_POSE_OT_generate_room, SEMANTIC_POSE_OT_reshuffle_room, SEMANTIC_POSE_OT_generate_dataset)
