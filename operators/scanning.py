"""Simulate Kinect."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..rgbd.errors import InputError
from .arguments import as_path, chosen, make_sensor
from .options import ScanOptions, SensorOptions
from .running import JobOperator, Steps


class SEMANTIC_POSE_OT_simulate_kinect(JobOperator, SensorOptions, ScanOptions, bpy.types.Operator):
    """Scan the scene from its active camera, for depth, infrared, labels and a point cloud"""

    bl_idname = "semantic_pose.simulate_kinect"
    bl_label = "Simulate Kinect"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.camera else "The scene has no active camera"

    def steps(self) -> Steps:
        from ..scene.cameras import camera_pose
        from ..scene.captures import add_scan
        from ..scene.objects import activate
        from ..scene.reading import read_world

        context, scene = bpy.context, bpy.context.scene
        options = chosen(self, scene.semantic_pose.scan)
        sensor, folder = make_sensor(chosen(self, scene.semantic_pose.sensor)), as_path(options.output)
        if options.animation and not folder:
            raise InputError("Save To: an animation needs a folder")
        current = scene.frame_current
        numbers = range(scene.frame_start, scene.frame_end + 1, scene.frame_step) if options.animation else [current]
        try:
            for done, number in enumerate(numbers):
                if self.obstacle(context):
                    raise InputError("The scene's camera was removed while the job ran")
                with _changes() as changed:
                    if options.animation:
                        context.scene.frame_set(number)
                self.show_progress(done / len(numbers))
                view = {
                    "world": read_world(context) if changed or done == 0 else None,
                    "world_from_camera": camera_pose(context),
                    "first": done == 0,
                    "last": number == numbers[-1],
                }
                seed = [options.noise_seed, done]
                scanned = yield "scanning:scan_view", {**view, "sensor": sensor, "seed": seed, "folder": folder}
        finally:
            if options.animation:
                context.scene.frame_set(current)
        activate(context, add_scan(context, *scanned))
        self.report({"INFO"}, f"Saved {len(numbers)} frame(s) to {folder}" if folder else f"Scanned as {sensor.title}")


@contextmanager
def _changes() -> Iterator[list[str]]:
    """Names what a frame change moves, cameras aside. Where that is nothing, the scene need not be read again."""
    names: list[str] = []

    def note(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        for block in (update.id for update in depsgraph.updates):
            if isinstance(block, bpy.types.Object | bpy.types.Material) and getattr(block, "type", "") != "CAMERA":
                names.append(block.name)

    bpy.app.handlers.frame_change_post.append(note)
    try:
        yield names
    finally:
        bpy.app.handlers.frame_change_post.remove(note)


CLASSES = (SEMANTIC_POSE_OT_simulate_kinect,)
