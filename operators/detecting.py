"""Detect Furniture, Detect in Selected and Try a Sample."""

from typing import Any

import bpy

from ..scene import records
from ..scene.finding import active_capture, detections_of, has_frame
from ..scene.records import KEY
from .arguments import as_path, chosen, fitting_sources, reading_arguments
from .captures import NO_CAPTURE
from .options import DetectOptions
from .running import JobOperator, Steps, remember


def _settings(context: bpy.types.Context, options: Any) -> dict[str, Any]:
    return {"model": as_path(options.model), "fast": options.fast, "sources": fitting_sources(context, options)}


def _show(operator: JobOperator, capture: bpy.types.Object, findings: Any, options: Any) -> None:
    from ..scene.captures import align_walls
    from ..scene.detections import show_findings
    from ..scene.objects import activate

    show_findings(capture, findings, options.shell)
    if options.align_walls:
        align_walls(capture, findings.wall_yaw)
    activate(bpy.context, capture, detections_of(capture))
    operator.report({"INFO"}, f"Found {len(detections_of(capture))} piece(s) of furniture in {capture.name}")


class SEMANTIC_POSE_OT_detect_furniture(JobOperator, DetectOptions, bpy.types.Operator):
    """Find the furniture in the active capture, and stand a fitted model in the place of each piece"""

    bl_idname = "semantic_pose.detect_furniture"
    bl_label = "Detect Furniture"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        capture = active_capture(context)
        if capture is None:
            return NO_CAPTURE
        return None if has_frame(capture) or "source" in capture[KEY] else "Select the scan, and use Detect in Selected"

    def steps(self) -> Steps:
        from ..scene.captures import read_view

        context = bpy.context
        options, capture = chosen(self, context.scene.semantic_pose.detect), active_capture(context)
        find, settings = remember(capture), _settings(context, options)
        if has_frame(capture):
            findings = yield "detecting:detect_frame", {**read_view(capture), **settings}
        else:
            source, options.align_walls = records.read(capture, "source"), False
            settings["align_walls"] = source["align_walls"]
            findings = yield "fusing:detect_file", {**reading_arguments(source), **settings}
        _show(self, find(), findings, options)


class SEMANTIC_POSE_OT_detect_in_selected(JobOperator, DetectOptions, bpy.types.Operator):
    """Find the furniture in the selected meshes or point clouds, such as a room from a scanning app"""

    bl_idname = "semantic_pose.detect_in_selected"
    bl_label = "Detect in Selected"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.selected_objects else "Select a scanned mesh or point cloud"

    def steps(self) -> Steps:
        from ..scene.captures import add_capture
        from ..scene.reading import read_selected

        context = bpy.context
        options = chosen(self, context.scene.semantic_pose.detect)
        options.align_walls = False  # The furniture belongs where the scan is.
        vertices, faces = read_selected(context)
        scan = {"name": context.selected_objects[0].name, "vertices": vertices, "faces": faces}
        survey, findings, pose = yield "fusing:detect_selected", {**scan, **_settings(context, options)}
        _show(self, add_capture(context.scene, survey, pose), findings, options)


class SEMANTIC_POSE_OT_try_sample(JobOperator, bpy.types.Operator):
    """Scan a generated room and detect its furniture, in a new scene"""

    bl_idname = "semantic_pose.try_sample"
    bl_label = "Try a Sample"

    def steps(self) -> Steps:
        from ..scene.captures import add_capture, present

        context = bpy.context
        options = chosen(self, context.scene.semantic_pose.detect)
        survey, findings = yield "sample:detect_sample", {}
        scene = bpy.data.scenes.new("Sample")
        if context.window:
            context.window.scene = scene
        capture = add_capture(scene, survey)
        present(scene, [context.screen], capture, survey)
        _show(self, capture, findings, options)


CLASSES = (SEMANTIC_POSE_OT_detect_furniture, SEMANTIC_POSE_OT_detect_in_selected, SEMANTIC_POSE_OT_try_sample)
