"""Putting detections right, and saving the outcome as a labelled frame."""

import math
from dataclasses import replace

import bpy
from bpy.props import FloatVectorProperty, StringProperty

from ..rgbd.errors import InputError
from ..scene.finding import active_capture, detections_of, has_frame, is_detection
from .arguments import as_path, fitting_sources
from .captures import NO_CAPTURE, OnCapture
from .running import JobOperator, Steps, remember

_NO_FRAME = "Only a single frame keeps its depth image"


class Correction(JobOperator):
    """Mix-in for an operator on the active detection."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if is_detection(context.active_object) else "Select a piece of detected furniture"

    def refit(self, label: str | None = None, next_style: str | None = None) -> Steps:
        from ..scene.captures import read_view
        from ..scene.detections import correct, keep_models
        from ..scene.objects import select_only

        context, obj = bpy.context, bpy.context.active_object
        find = remember(obj)
        view = read_view(obj.parent, [*(other for other in detections_of(obj.parent) if other != obj), obj])
        if label:
            *others, box = view["result"].objects
            view["result"] = replace(view["result"], objects=(*others, replace(box, label=label, extra={})))
        sources = fitting_sources(context, context.scene.semantic_pose.detect)
        findings = yield "correcting:refit_box", {**view, "sources": sources, "next_style": next_style}
        obj = find()
        if not is_detection(obj):
            raise InputError(f"{obj.name}: its capture was removed while the job ran")
        keep_models(obj.parent, findings.models)
        select_only(context, correct(obj, findings.boxes[0]))


class SEMANTIC_POSE_OT_change_class(Correction, bpy.types.Operator):
    """Give the active detection another class, and a model of that class"""

    bl_idname = "semantic_pose.change_class"
    bl_label = "Change Class"

    label: StringProperty(name="Class", default="chair")

    def steps(self) -> Steps:
        return self.refit(label=self.label)


class SEMANTIC_POSE_OT_next_style(Correction, bpy.types.Operator):
    """Show the active detection as the next model of its class"""

    bl_idname = "semantic_pose.next_style"
    bl_label = "Next Style"

    def steps(self) -> Steps:
        return self.refit(next_style=bpy.context.active_object.get("style", ""))


class SEMANTIC_POSE_OT_refit(Correction, bpy.types.Operator):
    """Fit the active detection to the points again, from where it stands now"""

    bl_idname = "semantic_pose.refit"
    bl_label = "Refit"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return super().obstacle(context) or (None if has_frame(context.active_object.parent) else _NO_FRAME)

    def steps(self) -> Steps:
        return self.refit()


class SEMANTIC_POSE_OT_flip_front(Correction, bpy.types.Operator):
    """Turn the active detection to face the other way"""

    bl_idname = "semantic_pose.flip_front"
    bl_label = "Flip Front"

    def execute(self, context: bpy.types.Context) -> set[str]:
        from ..scene.detections import turn

        turn(context.active_object, math.pi)
        return {"FINISHED"}


class SEMANTIC_POSE_OT_select_points(Correction, bpy.types.Operator):
    """Edit the point cloud with the points of the selected detections selected"""

    bl_idname = "semantic_pose.select_points"
    bl_label = "Select Points"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        has_cloud = is_detection(context.active_object) and context.active_object.parent.type == "MESH"
        return super().obstacle(context) or (None if has_cloud else "This capture has no point cloud of its own")

    def steps(self) -> Steps:
        from ..scene.captures import read_view
        from ..scene.clouds import edit_points
        from ..scene.detections import kept_sources
        from ..scene.meshes import read_vertices

        active = bpy.context.active_object
        find, detections = remember(active.parent), detections_of(active.parent)
        wanted = [number for number, obj in enumerate(detections, 1) if obj == active or obj.select_get()]
        view = {**read_view(active.parent, detections), "points": read_vertices(active.parent.data)}
        chosen = yield "correcting:points_of", {**view, "numbers": wanted, "sources": kept_sources(active.parent)}
        edit_points(bpy.context, find(), chosen)


class SEMANTIC_POSE_OT_add_missed(OnCapture, bpy.types.Operator):
    """Add a piece of furniture that detection missed, at a point of the active capture"""

    bl_idname = "semantic_pose.add_missed"
    bl_label = "Add Missed Object"

    label: StringProperty(name="Class", default="chair")
    location: FloatVectorProperty(name="Location", description="A point on the object", subtype="TRANSLATION")

    def steps(self) -> Steps:
        from ..scene.captures import read_view
        from ..scene.detections import add_detection, keep_models
        from ..scene.objects import select_only

        context = bpy.context
        capture, options = active_capture(context), context.scene.semantic_pose.detect
        find = remember(capture)
        wanted = {"label": self.label, "point": tuple(capture.matrix_world.inverted_safe() @ self.location)}
        settings = {"model": as_path(options.model), "sources": fitting_sources(context, options)}
        findings = yield "correcting:add_box", {**read_view(capture, detections_of(capture)), **wanted, **settings}
        keep_models(find(), findings.models)
        select_only(context, add_detection(find(), findings.boxes[0], corrected=True))


class SEMANTIC_POSE_OT_pick_missed(OnCapture, bpy.types.Operator):
    """Click on the point cloud where detection missed a piece of furniture"""

    bl_idname = "semantic_pose.pick_missed"
    bl_label = "Pick Missed Object"
    bl_options = {"INTERNAL"}

    label: StringProperty(name="Class", default="chair")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set(f"Click on the missed {self.label}   (Esc to cancel)")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ..scene.viewport import point_under_mouse

        if event.value != "PRESS" or event.type not in {"LEFTMOUSE", "RIGHTMOUSE", "ESC"} or event.alt:
            return {"PASS_THROUGH"}
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        if event.type == "LEFTMOUSE" and bpy.ops.semantic_pose.add_missed.poll():
            if point := point_under_mouse(context, event):
                bpy.ops.semantic_pose.add_missed("INVOKE_DEFAULT", True, label=self.label, location=point)
                return {"FINISHED"}
            self.report({"WARNING"}, "There is no point under the cursor")
        return {"CANCELLED"}


class SEMANTIC_POSE_OT_save_labelled(JobOperator, bpy.types.Operator):
    """Add the active capture to a data set for training, with its furniture as it stands now as the truth"""

    bl_idname = "semantic_pose.save_labelled"
    bl_label = "Save as Labelled Frame"
    bl_options: set[str] = set()

    directory: StringProperty(name="Folder", subtype="DIR_PATH")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        capture = active_capture(context)
        return NO_CAPTURE if capture is None else None if has_frame(capture) else _NO_FRAME

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self) -> Steps:
        from ..scene.captures import read_view
        from ..scene.detections import kept_sources

        capture, folder = active_capture(bpy.context), as_path(self.directory)
        if folder is None:
            raise InputError("Folder: choose where the data set is")
        target = {"name": bpy.path.clean_name(capture.name), "folder": folder, "sources": kept_sources(capture)}
        name = yield "correcting:save_labelled", {**read_view(capture, detections_of(capture)), **target}
        self.report({"INFO"}, f"Saved {name} to {folder}")


CLASSES = (
    SEMANTIC_POSE_OT_change_class,
    SEMANTIC_POSE_OT_next_style,
    SEMANTIC_POSE_OT_refit,
    SEMANTIC_POSE_OT_flip_front,
    SEMANTIC_POSE_OT_select_points,
    SEMANTIC_POSE_OT_add_missed,
    SEMANTIC_POSE_OT_pick_missed,
    SEMANTIC_POSE_OT_save_labelled,
)
